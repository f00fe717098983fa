// The rows that the finished adapter is scored on, there and here.
import { ChatFormat } from '../chat/chat-format.ts';
import { newTokensOf, replyLimit } from '../chat/language-model.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder, type Item } from '../datasets/encode.ts';
import type { Example } from '../datasets/example.ts';
import { ProblemList } from '../datasets/read-examples.ts';
import { questionOf } from '../rewards/attempt.ts';
import { sequencesOf } from '../training/curriculum.ts';
import { storedRows } from '../training/run-rows.ts';
import { runFile, type Run } from '../training/run-store.ts';

/** The import answers them all again, on a small machine. */
const MOST_VALIDATION_ROWS = 200;

async function* candidates(run: Run, validation: readonly Item[], vocabulary: Vocabulary): AsyncGenerator<Example> {
  if (run.record.heldOutRows) {
    yield* storedRows(runFile(run, 'heldOut'));
    return;
  }
  const items = validation.slice(0, MOST_VALIDATION_ROWS);
  const lines = new Set(items.flatMap(({ line, isText }) => (isText ? [] : [line])));
  for await (const example of storedRows(runFile(run, 'rows'))) if (lines.has(example.line)) yield example;
  // Only these windows of a text were held out, not all of it.
  for (const { line, sequences } of items.filter(({ isText }) => isText))
    for (const { tokens } of sequences) yield { line, text: vocabulary.decodeSpan(tokens, 0, tokens.length).text };
}

/** Those held out for the result, or else for validation, as `eval` would encode them. */
export async function scoredRowsOf(run: Run, validation: readonly Item[], vocabulary: Vocabulary) {
  const { system, thinking, maxNewTokens: trained, data } = run.record.recipe;
  const encoder = new ExampleEncoder(vocabulary, { system, thinking });
  let format: ChatFormat | undefined;
  const rows = [];
  for await (const example of candidates(run, validation, vocabulary)) {
    const sequences = sequencesOf(encoder.encode(example, new ProblemList(data)));
    if (sequences.length === 0) continue;
    if ('text' in example) rows.push({ example, sequences });
    else {
      format ??= new ChatFormat(vocabulary, { system, thinking });
      const prompt = Int32Array.from(format.prompt({ ...example, messages: example.messages.slice(0, -1) }));
      const asked = { prompt, question: questionOf(example), reference: format.reference(example) };
      rows.push({ example, sequences, asked });
    }
  }
  const references = rows.flatMap(({ asked }) => asked?.reference ?? []);
  return { rows, maxNewTokens: trained ?? (thinking === 'on' ? newTokensOf({}, true) : replyLimit(references)) };
}
