import { rm } from 'node:fs/promises';
import { encodeAdapter } from '../../../native/model/adapter-gguf.ts';
import type { Adapter } from '../../../native/model/adapter.ts';
import { at } from '../../../native/numbers.ts';
import { weightBytes, type Workload } from '../../../native/train/plan.ts';
import { replyLimit } from '../chat/language-model.ts';
import { LlamaEngine, SMALLEST_CONTEXT } from '../chat/llama-engine.ts';
import type { Conversation } from '../chat/messages.ts';
import type { Compute } from '../devices/compute.ts';
import { describeFailure } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { questionOf } from '../rewards/attempt.ts';
import { partialName, writeAtomically } from '../workspace/files.ts';
import { agentOf } from './agents/agents.ts';
import { ropeAt } from './positions.ts';
import { storedRows } from './run-rows.ts';
import { runFile, type Run } from './run-store.ts';
import { addSamples } from './samples.ts';

/** A glimpse, so that sampling stays a small part of the run. */
const MOST_TOKENS = { answer: 64, reasoning: 128 };

/** Measured: the tokenizer, the adapter, and the part of llama.cpp's buffers that short prompts touch. */
const OVERHEAD_BYTES = 90e6;

/** llama.cpp holds the weights a second time, and keys and values in half precision. */
export const samplingBytes = ({ weights, config: { layers, keyHeads, headSize } }: Workload): number =>
  OVERHEAD_BYTES + weightBytes(weights) + 4 * SMALLEST_CONTEXT * layers * keyHeads * headSize;

/** Answers some of a run's own rows with the adapter as it stands. */
export class Sampler {
  private constructor(
    private readonly run: Run,
    private readonly file: string,
    private readonly compute: Compute,
    private readonly rows: readonly Conversation[],
    private readonly agent = agentOf(run.record.recipe, run),
  ) {}

  /** Takes the rows of these lines, or nothing if the run wants no samples. */
  static async of(run: Run, file: string, compute: Compute, lines: readonly number[]): Promise<Sampler | undefined> {
    const wanted = new Set(lines.slice(0, run.record.recipe.samples));
    const rows: Conversation[] = [];
    for await (const row of wanted.size > 0 ? storedRows(runFile(run, 'rows')) : []) {
      if ('messages' in row && wanted.delete(row.line)) rows.push(row);
      if (wanted.size === 0) break;
    }
    return rows.length > 0 ? new Sampler(run, file, compute, rows) : undefined;
  }

  /** Gives the seconds that it took. */
  async sample(step: number, adapter: Adapter, context: JobContext): Promise<number> {
    const began = performance.now();
    const { run, file, rows, agent } = this;
    const fromEnd = ({ messages }: Conversation, place: number): string =>
      at(messages, messages.length - place).content;
    const questions = rows.map((row) => ({
      prompt: agent ? questionOf(row) : fromEnd(row, 2),
      reference: agent?.referenceIn?.(fromEnd(row, 1)) ?? fromEnd(row, 1),
    }));
    const adapterFile = partialName(runFile(run, 'samples'));
    const answers: string[] = [];
    try {
      await writeAtomically(adapterFile, encodeAdapter(adapter));
      const model = { name: run.id, file, adapterFile, rope: ropeAt(run.record, step) };
      await using engine = await LlamaEngine.open(model, this.compute, context);
      const speaker = engine.speaking(run.record.recipe);
      const thinkingBudget = speaker.thinks ? MOST_TOKENS.reasoning : 0;
      const limit = Math.min(MOST_TOKENS.answer, replyLimit(questions.map(({ reference }) => reference)));
      const options = { maxNewTokens: thinkingBudget + limit, thinkingBudget, seed: 0, signal: context.signal };
      for (const row of rows) {
        const posed = { ...row, messages: row.messages.slice(0, -1) };
        const { text, cutOff } = await (agent?.answer(speaker, posed, options) ?? speaker.reply(posed, options));
        answers.push(cutOff ? `${text}…` : text);
      }
      await addSamples(run, questions, { step, answers });
    } catch (error) {
      // They are a courtesy, and must not cost the run.
      context.signal.throwIfAborted();
      context.report({ kind: 'notice', message: `There are no sample answers. ${describeFailure(error)}` });
    } finally {
      await rm(adapterFile, { force: true });
    }
    return (performance.now() - began) / 1000;
  }
}
