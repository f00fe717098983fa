import { createHash } from 'node:crypto';
import type { Sequence } from '../../../native/model/token-tree.ts';
import { referenceIn } from '../agents/recorded.ts';
import { ChatFormat } from '../chat/chat-format.ts';
import type { Conversation } from '../chat/messages.ts';
import { callsAfter } from '../chat/server-calls.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder } from '../datasets/encode.ts';
import type { Example } from '../datasets/example.ts';
import { ProblemList, readExamples } from '../datasets/read-examples.ts';
import { promptDigest } from '../datasets/repeats.ts';
import type { Compute } from '../devices/compute.ts';
import { LONGEST_QUESTION } from '../documents/asking/request.ts';
import type { JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { contextOf, questionOf } from '../rewards/attempt.ts';
import type { Scoring } from './evaluate.ts';

export interface Question extends Conversation {
  readonly line: number;
  readonly task?: string;
  readonly question?: string;
  readonly reference: string;
  /** Its place among all sequences. */
  readonly span: readonly [number, number];
}

/** Rows that ask the same fall into the same half. */
const halfOf = (example: Example): number =>
  1 + (createHash('sha1').update(promptDigest(example)).digest().readUInt8() % 2);

/** As a server's reply is spelt. */
function lastReplyOf({ messages }: Conversation): string {
  const { content = '', tool_calls: calls = [] } = messages.at(-1) ?? {};
  return (
    content +
    callsAfter(
      content,
      calls.map((call) => call.function),
    )
  );
}

function whyUnasked(example: Example, { corpus }: Scoring): string | undefined {
  if ('text' in example || questionOf(example).length > LONGEST_QUESTION)
    return `it needs a "question" of at most ${LONGEST_QUESTION} characters. Give it one, or leave out --mode.`;
  if (corpus || contextOf(example)) return undefined;
  return 'it needs a "context". Add one, give --documents or --library, or leave out --mode.';
}

/** The rows to answer, and with a local model also their tokens, for the loss. */
export async function readQuestions(
  request: Scoring,
  model: ResolvedModel | undefined,
  compute: Compute,
  context: JobContext,
) {
  const habits = model?.habits ?? {};
  await using vocabulary = model && (await Vocabulary.open(model.file, compute, model.rope?.trainedLength));
  const encoder = vocabulary && new ExampleEncoder(vocabulary, habits);
  const problems = new ProblemList(request.data);
  const [questions, sequences]: [Question[], Sequence[]] = [[], []];
  let [rows, passedOver] = [0, 0];
  let format: ChatFormat | undefined;
  for await (const example of readExamples(request, problems, context.signal)) {
    if (request.half && halfOf(example) !== request.half) {
      passedOver++;
      continue;
    }
    if (!encoder && !request.mode && 'text' in example) {
      problems.add({
        line: example.line,
        message: "it has no reply in words to compare a server's with. Use a local model.",
      });
      continue;
    }
    const message = request.mode && whyUnasked(example, request);
    if (message) {
      problems.add({ line: example.line, message });
      continue;
    }
    const items = encoder?.encode(example, problems);
    if (items?.length === 0) continue;
    const first = sequences.length;
    for (const item of items ?? []) sequences.push(...item.sequences);
    if ('messages' in example) {
      format ??= vocabulary && new ChatFormat(vocabulary, habits);
      const reply = format?.reference(example) ?? lastReplyOf(example);
      questions.push({
        ...example,
        messages: example.messages.slice(0, -1),
        reference: request.mode ? referenceIn(reply) : reply,
        span: [first, sequences.length],
      });
    }
    if (++rows === request.limit) break;
  }
  if (rows === 0 && passedOver > 0)
    throw new Error(`${request.data} has too few rows to be cut in two halves; add more.`);
  problems.conclude(rows, context);
  return { questions, sequences };
}
