// A teacher's runs are kept as they were written, under a hash of all that led to them. No filter is part of that.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { THINK_CLOSE, THINK_OPEN } from '../../chat/messages.ts';
import { Notebook } from '../../documents/asking/notebook.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import { parseJson } from '../../json.ts';
import { readBlocks } from '../blocks.ts';
import type { ResearchRun } from '../loop.ts';
import { stepOf } from '../recorded.ts';
import type { Step } from '../strategies/strategy.ts';

const Recording = z.array(z.object({ said: z.string(), result: z.string().optional() })).min(1);

/** Some templates open the reasoning in the prompt, and the reply then only closes it. */
const withOpening = (said: string): string =>
  said.includes(THINK_CLOSE) && !said.split(THINK_CLOSE, 1)[0]?.includes(THINK_OPEN) ? THINK_OPEN + said : said;

/** All that models wrote for one question. Only those of the questions under way are in memory. */
export class Recordings {
  private constructor(
    private readonly folder: string,
    private readonly notebook: Notebook,
  ) {}

  static async open(parent: string, question: string): Promise<Recordings> {
    const folder = path.join(parent, keyOf(question));
    await mkdir(folder, { recursive: true });
    return new Recordings(folder, await Notebook.open(folder));
  }

  async text(input: unknown, write: () => Promise<string>): Promise<string> {
    return at(await this.notebook.recall([input], async () => [await write()]), 0);
  }

  /** Words outside the blocks, such as a greeting, are left out. */
  async steps(input: unknown, run: () => Promise<ResearchRun>): Promise<Step[]> {
    const written = await this.text(input, async () =>
      JSON.stringify(
        (await run()).steps.map(({ said, observation }) => ({ said: said.text, result: observation?.text })),
      ),
    );
    const steps = Recording.safeParse(parseJson(written)).data;
    if (!steps) throw new Error(`A run in ${this.folder} is damaged; delete that folder to record it again.`);
    return steps.map(({ said, result }) => stepOf(readBlocks(withOpening(said)), result));
  }
}
