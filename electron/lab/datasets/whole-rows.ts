// Rows with all their fields, for work that passes them on. An `Example` keeps only what training reads.
import { sum } from '../../../native/numbers.ts';
import { inSteps } from '../agents/recorded.ts';
import { estimateTokens } from '../documents/passages.ts';
import type { JobContext } from '../jobs/events.ts';
import { contextOf, questionOf } from '../rewards/attempt.ts';
import { RowError, type Example } from './example.ts';
import { openData } from './open-data.ts';
import { BadCell } from './raw-rows.ts';
import { ProblemList } from './read-examples.ts';
import { RowLayouts } from './row-layouts.ts';
import { understandRow } from './row-shapes.ts';

export interface WholeRow {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly task?: string;
  readonly question?: string;
  /** In estimated tokens: of its context if it has one apart, and else of all its text. */
  readonly length: number;
}

function factsOf(example: Example): Omit<WholeRow, 'fields'> {
  const { task } = example;
  if ('text' in example) return { task, length: estimateTokens(example.text) };
  const texts = [contextOf(example) || example.messages.map(({ content }) => content)].flat();
  return { task, question: questionOf(inSteps(example)), length: sum(texts.map((text) => estimateTokens(text))) };
}

export async function* wholeRows(data: string, context: JobContext): AsyncGenerator<WholeRow> {
  const [layouts, problems] = [new RowLayouts({}), new ProblemList(data)];
  let usable = 0;
  for await (const row of (await openData({ data })).rows()) {
    context.signal.throwIfAborted();
    try {
      if ('message' in row) throw new RowError(row.message);
      const layout = layouts.of(row);
      if (typeof layout === 'string') throw new RowError(`${layout}. Name its columns "question" and "answer".`);
      if (layout.kind === 'grouped') throw new RowError('it is a single message. Give each conversation one row.');
      const values = row.values.map((value) => (value instanceof BadCell ? value.shown : value));
      const fields = Object.fromEntries(row.names.map((name, place) => [name, values[place]]));
      yield { fields, ...factsOf(understandRow(row, layout)) };
      usable++;
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      problems.add({ line: row.line, message: error.message });
    }
  }
  problems.conclude(usable, context);
}
