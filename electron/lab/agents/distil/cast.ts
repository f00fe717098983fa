// Who speaks in a distillation.
import { readGguf } from '../../../../native/ggml/gguf-reader.ts';
import { speakersBytes, weightsOf } from '../../chat/voices.ts';
import { traitsOf } from '../../context/traits.ts';
import type { ResolvedModel, Speaker } from '../../models/resolve.ts';
import type { Member } from './request.ts';

export interface Cast {
  readonly teacher: Speaker;
  readonly team?: Readonly<Record<Member, Speaker>>;
  readonly rewriter?: Speaker;
}

export const researchersOf = ({ teacher, team }: Cast): Speaker[] => (team ? Object.values(team) : [teacher]);

export const castBytes = (cast: Cast): Promise<number> => speakersBytes([...researchersOf(cast), cast.rewriter]);

/** A server does not tell its own. */
export async function shortestContext(cast: Cast): Promise<number> {
  const lengthOf = async ({ file, rope }: ResolvedModel) => (rope ?? traitsOf(await readGguf(file))).trainedLength;
  return Math.min(...(await Promise.all(weightsOf(researchersOf(cast)).map(lengthOf))));
}
