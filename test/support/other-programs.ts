// The stores of LM Studio, Ollama and the Hugging Face cache, laid out as those programs do.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function put(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

export function link(file, target) {
  mkdirSync(path.dirname(file), { recursive: true });
  symlinkSync(path.relative(path.dirname(file), target), file);
  return file;
}

export const filesOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name))]));

/** Gives the snapshot's folder. */
export function putInHubCache(cache, repository, files, commit = 'c0ffee') {
  const folder = path.join(cache, `models--${repository.replace('/', '--')}`);
  const snapshot = path.join(folder, 'snapshots', commit);
  put(path.join(folder, 'refs', 'main'), commit);
  for (const [name, bytes] of Object.entries(files)) {
    link(path.join(snapshot, name), put(path.join(folder, 'blobs', sha256(bytes)), bytes));
  }
  return snapshot;
}

export const ollamaBlob = (store, bytes) => path.join(store, 'blobs', `sha256-${sha256(bytes)}`);

export function putOllamaBlob(store, mediaType, bytes) {
  put(ollamaBlob(store, bytes), bytes);
  return { mediaType, digest: `sha256:${sha256(bytes)}`, size: bytes.length };
}

/** Stores the layers, by kind, and gives the manifest's text. */
export function ollamaManifest(store, layers) {
  const stored = Object.entries(layers).map(([kind, bytes]) =>
    putOllamaBlob(store, `application/vnd.ollama.image.${kind}`, bytes),
  );
  return JSON.stringify({ schemaVersion: 2, layers: stored });
}
