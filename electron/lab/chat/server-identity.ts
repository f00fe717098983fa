// Addresses that were once named together serve one model. The workspace notes that, so that work which was begun on
// some of them is found again from any other. The name alone would not do: many servers answer to any.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { keyOf } from '../documents/asking/reading-cache.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { serversFolder, type Workspace } from '../workspace/workspace.ts';
import type { Server } from './server-address.ts';

const Note = z.object({ knownAs: z.string(), used: z.number() });

/** Where addresses were known apart, the one used last wins, since that is the work which is being widened. */
export async function recognise(workspace: Workspace, server: Server): Promise<Server> {
  const folder = serversFolder(workspace);
  const files = server.addresses.map(({ url }) => path.join(folder, `${keyOf(url, server.model)}.json`));
  const notes = await Promise.all(files.map((file) => readRecord(file, Note).catch(() => undefined)));
  const [latest] = notes.filter((note) => note !== undefined).sort((a, b) => b.used - a.used);
  const note = { knownAs: latest?.knownAs ?? server.url, used: Date.now() };
  // A chat needs no disk.
  await mkdir(folder, { recursive: true })
    .then(() => Promise.all(files.map((file) => writeRecord(file, note))))
    .catch(() => undefined);
  return { ...server, url: note.knownAs };
}
