import { setImmediate } from 'node:timers/promises';
import { ChatFormat } from '../../chat/chat-format.ts';
import type { Habits } from '../../chat/habits.ts';
import { Vocabulary } from '../../chat/vocabulary.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { jsonLine } from '../../json.ts';
import { writeAtomically } from '../../workspace/files.ts';
import type { LongRows } from './request.ts';
import { longRows, type Ruler } from './rows.ts';

interface Order {
  readonly texts: readonly string[];
  readonly wanted: LongRows;
  readonly file: string;
  readonly habits: Habits;
  readonly out: string;
}

function rulerOf(vocabulary: Vocabulary, { system }: Habits): Ruler {
  // As training takes rows that hold no reasoning.
  const format = new ChatFormat(vocabulary, { system, thinking: 'off' });
  return {
    text: (text) => vocabulary.encode(vocabulary.quote(text)).length,
    row({ context, question, answer }) {
      const { prompt, reply } = format.lastTurn({
        messages: [
          { role: 'user', content: `${context}\n\n${question}` },
          { role: 'assistant', content: answer },
        ],
      });
      return prompt.length + reply.length;
    },
  };
}

export async function writeLongRows({ texts, wanted, file, habits, out }: Order, context: JobContext) {
  await using vocabulary = await Vocabulary.open(file, { useGpu: false });
  const progress = progressReporter(context, 'Making rows', new Set(wanted.tokens).size * wanted.rows);
  const written = { rows: 0, tokens: { total: 0, shortest: Infinity, longest: 0 } };
  async function* lines(): AsyncGenerator<string> {
    for (const { tokens, ...row } of longRows(texts, wanted, rulerOf(vocabulary, habits))) {
      const { total, shortest, longest } = written.tokens;
      written.tokens = {
        total: total + tokens,
        shortest: Math.min(shortest, tokens),
        longest: Math.max(longest, tokens),
      };
      progress(++written.rows);
      yield await setImmediate(jsonLine(row), { signal: context.signal });
    }
  }
  await writeAtomically(out, lines());
  return written;
}
