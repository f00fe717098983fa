import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { commission } from '../../../../electron/lab/synthesis/commission.ts';
import { SynthRequest } from '../../../../electron/lab/synthesis/request.ts';
import { setFile, setFolder } from '../../../../electron/lab/synthesis/set-store.ts';
import { synthesise } from '../../../../electron/lab/synthesis/synthesis-task.ts';
import { writeKnownCorpus } from '../../../support/known-facts.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

export const rowsIn = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function knownLab() {
  const [workspace, folder] = [{ root: scratchFolder() }, scratchFolder()];
  return { workspace, documents: [folder], facts: writeKnownCorpus(folder) };
}

export function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
  return [folder];
}

/** The worker's task in this process, which saves starting one. */
export async function drafted(workspace, request) {
  const context = recordingContext();
  const order = await commission(workspace, SynthRequest.parse(request), context);
  mkdirSync(setFolder(workspace, order.set), { recursive: true });
  const files = ['contexts', 'entries'].map((name) => setFile(workspace, order.set, name));
  for (const file of files) writeFileSync(file, '', { flag: 'a' });
  const ending = await synthesise({ ...order, compute: { useGpu: false } }, context);
  const contexts = new Map(rowsIn(files[0]).map(({ id, context: text }) => [id, text]));
  const entries = rowsIn(files[1]).map((entry) => ({ ...entry, context: contexts.get(entry.id) }));
  return { ending, entries, kept: entries.filter(({ rejected }) => !rejected), events: context.events };
}
