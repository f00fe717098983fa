// Models that other programs on this machine hold. Nothing in their folders is ever changed.
import path from 'node:path';
import type { Workspace } from '../../workspace/workspace.ts';
import { inspectModel } from '../inspect.ts';
import { safeName } from '../store.ts';
import type { Summary } from '../summary.ts';
import type { Candidate } from './candidate.ts';
import { hubCacheCandidates } from './hub-cache.ts';
import { lmStudioCandidates } from './lm-studio.ts';
import { ollamaCandidates } from './ollama.ts';

export type Found = Candidate & { readonly summary: Summary };

async function allCandidates(): Promise<Candidate[]> {
  const searches = [lmStudioCandidates(), ollamaCandidates(), hubCacheCandidates()];
  return (await Promise.all(searches.map((search) => search.catch(() => [])))).flat();
}

/** The first whole language model of each name. One at a time, since each header takes memory. */
export async function findElsewhere(
  workspace: Workspace,
  wanted: (candidate: Candidate) => boolean = () => true,
): Promise<Found[]> {
  const found = new Map<string, Found>();
  for (const candidate of (await allCandidates()).filter(wanted)) {
    if (found.has(candidate.name)) continue;
    const summary = await inspectModel(workspace, candidate.path).catch(() => undefined);
    if (summary?.writesText) found.set(candidate.name, { ...candidate, summary });
  }
  return [...found.values()];
}

/** By its name, or by the spelling of it that is safe in a path. As in Ollama, a missing tag is `latest`. */
export async function findByName(workspace: Workspace, text: string): Promise<Found | undefined> {
  if (!/^(lmstudio|ollama|hf)[:-]/i.test(text)) return undefined;
  const spellings = [text, `${text}:latest`].map(safeName);
  const matches = await findElsewhere(workspace, ({ name }) => spellings.includes(safeName(name)));
  return matches.find(({ name }) => name === text) ?? matches[0];
}

export const findByPath = async (workspace: Workspace, file: string): Promise<Found | undefined> =>
  (await findElsewhere(workspace, (candidate) => candidate.path === path.resolve(file)))[0];
