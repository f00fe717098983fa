// What a serving worker does. It holds one model, and takes many of these at once.
import { sum } from '../../../native/numbers.ts';
import type { Compute } from '../devices/compute.ts';
import { Embedder } from '../documents/search/embedder.ts';
import type { JobContext } from '../jobs/events.ts';
import { Resident } from '../jobs/resident.ts';
import type { Completion, Embedding, Usage, Vectors } from './completion.ts';
import { packRefusal, Refusal, tooLong, type OrRefusal } from './refusal.ts';
import { ServedModel, type Serving } from './served-model.ts';

const writer = new Resident<ServedModel>();
const embedder = new Resident<Embedder>();

const withWriter = <T>(serving: Serving, job: JobContext, work: (model: ServedModel) => Promise<T>): Promise<T> =>
  writer.use(async () => work(await writer.get((opening) => ServedModel.open(serving, opening), job)));

export const load = (serving: Serving, job: JobContext): Promise<void> =>
  withWriter(serving, job, () => Promise.resolve());

export const complete = (input: Serving & { completion: Completion }, job: JobContext): Promise<OrRefusal<Usage>> =>
  packRefusal(withWriter(input, job, (model) => model.complete(input.completion, input.model.habits, job)));

async function vectorsOf(model: Embedder, { texts, dimensions }: Embedding, signal: AbortSignal): Promise<Vectors> {
  if (dimensions !== undefined && dimensions !== model.dimensions) {
    const message = `This model's vectors have ${model.dimensions} dimensions and cannot be shortened; leave out dimensions.`;
    throw new Refusal('dimensions', message, 'unsupported_parameter');
  }
  const all = texts.map((text, index) => {
    const [tokens, param] = [model.tokenise(text), texts.length > 1 ? `input[${index}]` : 'input'];
    if (tokens.length > model.mostTokens) throw tooLong(param, `${tokens.length} tokens`, model.mostTokens);
    if (tokens.length === 0) throw new Refusal(param, `${param} has nothing that the model can read; leave it out.`);
    return tokens;
  });
  const vectors: string[] = [];
  for (const tokens of all) {
    signal.throwIfAborted();
    vectors.push(Buffer.from((await model.vectorOf(tokens)).buffer).toString('base64'));
  }
  return { vectors, promptTokens: sum(all.map(({ length }) => length)) };
}

interface EmbedInput {
  readonly model: { readonly name: string; readonly path: string };
  readonly window: number;
  readonly compute: Compute;
  readonly embedding: Embedding;
}

export const embed = (
  { model, window, compute, embedding }: EmbedInput,
  job: JobContext,
): Promise<OrRefusal<Vectors>> =>
  packRefusal(
    embedder.use(async () => {
      const loaded = await embedder.get((opening) => Embedder.open(model, compute, opening, window), job);
      return vectorsOf(loaded, embedding, job.signal);
    }),
  );
