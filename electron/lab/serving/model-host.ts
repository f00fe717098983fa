import { circumstancesHere } from '../context/planner.ts';
import type { DeviceChoice } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { stampOf } from '../models/inspect.ts';
import { resolveModel } from '../models/resolve.ts';
import { findModel } from '../models/store.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { windowOf } from './batch/shape.ts';
import type { Completion, Embedding, Usage, Vectors } from './completion.ts';
import { listingOf, listOffers, notOffered, type Listing, type Offer } from './offers.ts';
import { Refusal, tooLong, unpackRefusal } from './refusal.ts';
import type { Serving } from './served-model.ts';
import { WorkerPool } from './worker-pool.ts';

/** How long a name keeps its meaning, in milliseconds. Finding a run checks megabytes of its base. */
const FRESH_FOR = 2000;
/** A text is embedded in one batch, whose memory grows with the square of its length. */
const LONGEST_EMBEDDED = 2048;
/** Prose has about four. A text beyond this is refused unread, since tokenising it would hold up every other reply. */
const MOST_CHARACTERS_A_TOKEN = 32;

export interface Capacity {
  /** Replies that one model writes at once. */
  readonly parallel: number;
  /** Requests that may wait beside those. */
  readonly queue: number;
  readonly device: DeviceChoice;
}

export const DEFAULT_CAPACITY: Capacity = { parallel: 8, queue: 64, device: 'auto' };

interface Found {
  readonly kind: Offer['kind'];
  /** The same for names that mean the same weights. */
  readonly key: string;
  readonly serving: Serving;
}

function expectReadable(param: string, input: unknown, window: number): void {
  const { length } = JSON.stringify(input);
  if (length > MOST_CHARACTERS_A_TOKEN * window) throw tooLong(param, `about ${length} characters`, window);
}

/** Serves the workspace's models to many callers at once, each model in a worker. */
export class ModelHost {
  capacity = DEFAULT_CAPACITY;
  /** Answers requests that name no model. */
  defaultModel: string | undefined;
  #given: Listing | undefined;
  #requests = 0;
  readonly #workers = new WorkerPool();
  readonly #found = new Map<string, Promise<Found>>();

  constructor(private readonly workspace: Workspace) {}

  /** Takes any MODEL, from whoever starts the server, and loads it. */
  async prefer(id: string, job: JobContext): Promise<void> {
    if (!(await listOffers(this.workspace)).some((offer) => offer.id === id)) {
      const stored = await findModel(this.workspace, id);
      if (stored?.embeds) return this.prefer(stored.name, job);
      this.#given = await listingOf(id, await resolveModel(this.workspace, id, job));
    }
    this.defaultModel = id;
    const { kind, key, serving } = await this.#find(id);
    if (kind !== 'embedding')
      await this.#workers.use(key, job.signal, (worker) => worker.run('loadServed', serving, job));
  }

  async offers(): Promise<Offer[]> {
    return (await this.#listings()).map(({ id, name, kind, created }) => ({ id, name, kind, created }));
  }

  complete(id: string, completion: Completion, job: JobContext): Promise<Usage> {
    return this.#admit(id, async ({ kind, key, serving }) => {
      if (kind === 'embedding') throw new Refusal('model', `${id} only embeds; use /v1/embeddings, or another model.`);
      const { input } = completion;
      if ('prompts' in input) for (const prompt of input.prompts) expectReadable('prompt', prompt, serving.window);
      else expectReadable('messages', input.conversation, serving.window);
      return unpackRefusal(
        await this.#workers.use(key, job.signal, (worker) => worker.run('complete', { ...serving, completion }, job)),
      );
    });
  }

  embed(id: string, embedding: Embedding, job: JobContext): Promise<Vectors> {
    return this.#admit(id, async ({ kind, key, serving: { model, window, compute } }) => {
      if (kind !== 'embedding')
        throw new Refusal('model', `${id} is no embedding model; choose one that /v1/models lists as "embedding".`);
      for (const text of embedding.texts) expectReadable('input', text, window);
      const input = { model: { name: model.name, path: model.file }, window, compute, embedding };
      return unpackRefusal(await this.#workers.use(key, job.signal, (worker) => worker.run('embed', input, job)));
    });
  }

  /** Frees the models' memory. The next request loads its model again. */
  close(): Promise<void> {
    return this.#workers.close();
  }

  async #admit<T>(id: string, work: (found: Found) => Promise<T>): Promise<T> {
    const most = this.capacity.parallel + this.capacity.queue;
    if (this.#requests >= most)
      throw new Refusal(null, `The queue is full, with ${most} requests running or waiting; try again.`, 'queue_full');
    this.#requests++;
    try {
      return await work(await this.#find(id));
    } finally {
      this.#requests--;
    }
  }

  async #listings(): Promise<Listing[]> {
    const all = [...(this.#given ? [this.#given] : []), ...(await listOffers(this.workspace))];
    return all.sort((a, b) => Number(b.id === this.defaultModel) - Number(a.id === this.defaultModel));
  }

  #find(id: string): Promise<Found> {
    const known = this.#found.get(id);
    if (known) return known;
    const [finding, forget] = [this.#resolve(id), () => this.#found.delete(id)];
    this.#found.set(id, finding);
    finding.then(() => setTimeout(forget, FRESH_FOR).unref(), forget);
    return finding;
  }

  async #resolve(id: string): Promise<Found> {
    const listing = (await this.#listings()).find((offer) => offer.id === id);
    if (!listing) throw notOffered(id);
    const [{ kind }, model, { parallel, device }] = [listing, await listing.resolve(), this.capacity];
    const { traits, budgetBytes: bytes } = await circumstancesHere(this.workspace, model, device);
    const window =
      kind === 'embedding' ? Math.min(LONGEST_EMBEDDED, traits.trainedLength) : windowOf({ traits, bytes });
    const files = [model.file, model.adapterFile ?? []].flat();
    const key = JSON.stringify([files, await Promise.all(files.map((file) => stampOf(file)))]);
    return { kind, key, serving: { model, traits, window, parallel, compute: { useGpu: device === 'auto' } } };
  }
}
