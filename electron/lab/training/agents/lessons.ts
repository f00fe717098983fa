// An agent's row as SFT sees it: one sequence for each call of its teacher's trajectory.
import { createHash } from 'node:crypto';
import { seededRandom } from '../../../../native/random.ts';
import { ChatFormat, FormatError } from '../../chat/chat-format.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import type { Item } from '../../datasets/encode.ts';
import type { Example } from '../../datasets/example.ts';
import { promptDigest } from '../../datasets/repeats.ts';
import type { JobContext } from '../../jobs/events.ts';
import { counted, listed } from '../../wording.ts';
import type { Recipe } from '../recipe.ts';
import type { Run } from '../run-store.ts';
import { agentOf, type Agent } from './agents.ts';

export function expectRoom(tokens: number, agent: Agent, recipe: Recipe, { contextLength }: Vocabulary): void {
  const { maxLength = Infinity } = recipe;
  const limit = Math.min(maxLength, contextLength);
  if (tokens <= limit) return;
  const remedy = limit < contextLength ? 'Raise --max-length or lower' : 'Lower';
  throw new FormatError(
    `a call of the agent may take ${tokens} tokens, past the limit of ${limit}. ${remedy} ${agent.shrinksWith}.`,
  );
}

/** A row that the teacher cannot solve has no sequences. It is kept, since rewards can still teach it. */
export function lessonEncoder(agent: Agent, recipe: Recipe, vocabulary: Vocabulary) {
  const format = new ChatFormat(vocabulary, recipe);
  return async (example: Example): Promise<(Item & { key: string })[]> => {
    if ('text' in example) throw new FormatError('it is plain text, which asks nothing. Remove the row.');
    const key = promptDigest(example);
    const random = seededRandom(createHash('sha1').update(key).digest().readUInt32LE());
    const calls = (await agent.teach(example, format.reference(example), random)) ?? [];
    const sequences = calls
      .flatMap((call) =>
        'messages' in call ? format.sequences(call) : format.stretched(call.conversation, call.stretches, call.ends),
      )
      .map((sequence) => ({ ...sequence, firstWeight: agent.firstWeight }));
    for (const { tokens } of sequences) expectRoom(tokens.length, agent, recipe, vocabulary);
    return [{ line: example.line, key, sequences, shortened: false }];
  };
}

export const hasLesson = ({ sequences }: Item): boolean => sequences.length > 0;

/** The rows that can be imitated. Names the others, and refuses if there are no more. */
export function lessonsAmong<Row extends Item>(rows: readonly Row[], run: Run, { report }: JobContext): Row[] {
  const { recipe } = run.record;
  const lines = rows.filter((row) => !hasLesson(row)).map(({ line }) => line);
  const reason = agentOf(recipe, run)?.untaught;
  if (lines.length === rows.length)
    throw new Error(
      `No row of ${recipe.data} can be imitated, since ${reason}; train by --method grpo, with no warm-up.`,
    );
  if (lines.length > 0) {
    const message = `${counted(lines.length, 'row')} (line ${listed(lines)}) cannot be imitated, since ${reason}.`;
    report({ kind: 'notice', message });
  }
  return rows.filter(hasLesson);
}
