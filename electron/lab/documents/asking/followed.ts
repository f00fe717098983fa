import { z } from 'zod';
import { readJson } from '../../workspace/records.ts';
import { AskRequest } from './request.ts';

const Printed = z.object({ question: z.string(), answer: z.string(), history: AskRequest.shape.history });

/** The conversation up to an answer that `ask --json` printed. */
export async function readFollowed(file: string): Promise<AskRequest['history']> {
  const { history, ...turn } = await readJson(file, Printed, 'give a file that "whetstone ask --json" wrote');
  return [...history, turn];
}
