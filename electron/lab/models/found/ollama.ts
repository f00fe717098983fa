import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { readJson } from '../../workspace/records.ts';
import { filesUnder, type Candidate } from './candidate.ts';

const Reference = z.object({ mediaType: z.string().optional(), digest: z.string().regex(/^sha256[:-][0-9a-f]{64}$/i) });

/** A model's layers, or a list of manifests, one for each of Ollama's runners. */
const Manifest = z.object({ layers: z.array(Reference).nullish(), manifests: z.array(Reference).nullish() });

/** In the order in which Ollama tries them. Each holds HOST/NAMESPACE/MODEL/TAG. */
const MANIFEST_TREES = ['manifests-v2', 'manifests'];
/** What Ollama leaves out when it shows a name. */
const DEFAULT_PLACE = /^(?:registry\.ollama\.ai|ollama\.com)\/(?:library\/)?/;

function stores(): string[] {
  if (process.env.OLLAMA_MODELS) return [path.resolve(process.env.OLLAMA_MODELS)];
  // On Linux, Ollama's installer runs it as a user of its own.
  const homes = [homedir(), ...(process.platform === 'linux' ? ['/usr/share/ollama'] : [])];
  return homes.map((home) => path.join(home, '.ollama', 'models'));
}

const readManifest = (file: string) => readJson(file, Manifest, '').catch((): z.infer<typeof Manifest> => ({}));

async function candidatesIn(store: string, tree: string, manifestFile: string): Promise<Candidate[]> {
  const blob = ({ digest }: z.infer<typeof Reference>): string => path.join(store, 'blobs', digest.replace(':', '-'));
  const manifest = await readManifest(path.join(store, tree, manifestFile));
  const listed = await Promise.all((manifest.manifests ?? []).map((reference) => readManifest(blob(reference))));
  const name = `ollama:${manifestFile.replace(DEFAULT_PLACE, '').replace(/\/(?=[^/]*$)/, ':')}`;
  return [manifest, ...listed].flatMap(({ layers }) => {
    const blobsOf = (kind: string): string[] =>
      (layers ?? []).filter(({ mediaType }) => mediaType === `application/vnd.ollama.image.${kind}`).map(blob);
    const [[model, secondPart], [adapterFile, secondAdapter]] = [blobsOf('model'), blobsOf('adapter')];
    // llama.cpp finds the parts of a split model by their names, which blobs lack.
    return model && !secondPart && !secondAdapter ? [{ name, owner: 'Ollama', path: model, adapterFile }] : [];
  });
}

export async function ollamaCandidates(): Promise<Candidate[]> {
  const trees = stores().flatMap((store) =>
    MANIFEST_TREES.map(async (tree) => {
      const files = await filesUnder(path.join(store, tree), 4);
      return Promise.all(files.map((file) => candidatesIn(store, tree, file)));
    }),
  );
  return (await Promise.all(trees)).flat(2);
}
