import { seededRandom } from '../../../native/random.ts';
import { ChatFormat, FormatError } from '../chat/chat-format.ts';
import type { Habits } from '../chat/habits.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import type { Example } from '../datasets/example.ts';
import { storedRows } from '../training/run-rows.ts';

const ROWS = 24;
const SCANNED_ROWS = 50_000;
/** Of a plain text, the model continues the beginning. */
const TEXT_CHARACTERS = 1000;

const SAMPLE_PROMPTS = [
  'What is the capital of Australia?',
  'Give three tips for sleeping better.',
  'Write a Python function that reverses a string.',
  'What is 17 times 23?',
  'Translate into French: The meeting has been moved to Thursday.',
  'Is this review positive or negative? "The battery died after two days."',
  'Explain in one sentence why the sky is blue.',
  'Write a short, polite email that asks for a refund.',
];

export const builtInRows = (vocabulary: Vocabulary): Example[] =>
  SAMPLE_PROMPTS.map((content, line) =>
    vocabulary.template
      ? {
          line,
          messages: [
            { role: 'user', content },
            { role: 'assistant', content: '' },
          ],
        }
      : { line, text: `Question: ${content}\nAnswer:` },
  );

/** Drawn evenly and always the same, since a file is often sorted by its answers. */
export async function sampleRows(file: string): Promise<Example[]> {
  const random = seededRandom(0);
  const kept: Example[] = [];
  let seen = 0;
  for await (const row of storedRows(file)) {
    const place = seen < ROWS ? seen : Math.floor(random() * (seen + 1));
    if (place < ROWS) kept[place] = row;
    if (++seen === SCANNED_ROWS) break;
  }
  return kept;
}

export const promptText = (row: Example): string =>
  'text' in row ? row.text.slice(0, TEXT_CHARACTERS) : (row.messages.at(-2)?.content ?? '');

/** What a model reads before a row's last reply; undefined if its template refuses the row. */
export function promptTokens(vocabulary: Vocabulary, habits: Habits, row: Example): number[] | undefined {
  if ('text' in row) return vocabulary.encodeFromStart(vocabulary.quote(promptText(row)));
  try {
    return new ChatFormat(vocabulary, habits).prompt({ ...row, messages: row.messages.slice(0, -1) });
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}
