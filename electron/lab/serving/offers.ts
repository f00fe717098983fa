// The models that a client may name. A name is only ever looked up in this list, and never taken as a MODEL.
import type { ResolvedModel } from '../models/resolve.ts';
import { ofRun, ofStored } from '../models/resolve.ts';
import { listModels } from '../models/store.ts';
import { listRuns } from '../training/run-views.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Refusal } from './refusal.ts';

export interface Offer {
  readonly id: string;
  /** A run's own. */
  readonly name: string;
  readonly kind: 'model' | 'run' | 'embedding';
  /** In seconds since 1970. */
  readonly created: number;
}

export interface Listing extends Offer {
  readonly resolve: () => Promise<ResolvedModel>;
}

export const notOffered = (id: string): Refusal =>
  new Refusal(
    'model',
    `The model "${id.slice(0, 200)}" is not served here; /v1/models lists those that are.`,
    'model_not_found',
  );

const seconds = (milliseconds: number): number => Math.floor(milliseconds / 1000) || 0;

const createdOf = async (file: string): Promise<number> => seconds((await statOf(file))?.mtimeMs ?? 0);

/** The model that the server was started with, under the words that named it. */
export async function listingOf(id: string, model: ResolvedModel): Promise<Listing> {
  const created = await createdOf(model.adapterFile ?? model.file);
  return { id, name: id, kind: model.checkpoint ? 'run' : 'model', created, resolve: () => Promise.resolve(model) };
}

/** Runs that have saved something, the newest first, and then the workspace's models. */
export async function listOffers(workspace: Workspace): Promise<Listing[]> {
  const runs = (await listRuns(workspace))
    .filter(({ usable }) => usable)
    .map(({ run: id, name, created = '' }): Listing => {
      const resolve = async (): Promise<ResolvedModel> =>
        (await ofRun(workspace, id)) ?? Promise.reject(notOffered(id));
      return { id, name, kind: 'run', created: seconds(Date.parse(created)), resolve };
    });
  const models = (await listModels(workspace))
    .filter(({ present }) => present)
    .sort((a, b) => Number(a.embeds ?? false) - Number(b.embeds ?? false))
    .map(async (model): Promise<Listing> => {
      const { name, path: file, source, embeds } = model;
      const resolve = () => (embeds ? Promise.resolve({ name, file, source, habits: {} }) : ofStored(workspace, model));
      return { id: name, name, kind: embeds ? 'embedding' : 'model', created: await createdOf(file), resolve };
    });
  return [...runs, ...(await Promise.all(models))];
}
