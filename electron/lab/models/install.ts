// Brings models into the workspace, from disk or from the Hub.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { JobContext } from '../jobs/events.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { expectConvertible } from './convert/hf-config.ts';
import { ggufStem } from './found/candidate.ts';
import { findByPath } from './found/found.ts';
import { inspectModel, stampOf } from './inspect.ts';
import { convert, install, type Installation } from './installer.ts';
import { DEFAULT_QUANTISATION, parseQuantisation } from './quantisations.ts';

export { pullModel } from './pull.ts';

/** Converts a Hugging Face folder. A GGUF file is used in place, unless another quantisation is asked for. */
export async function importModel(workspace: Workspace, from: string, wanted: string | undefined, context: JobContext) {
  const file = path.resolve(from);
  const isFolder = (await stat(file)).isDirectory();
  if (isFolder) await expectConvertible(file);
  const own = isFolder ? undefined : (await inspectModel(workspace, file)).quant;
  const quant = wanted && wanted.toLowerCase() !== own ? parseQuantisation(wanted) : (own ?? DEFAULT_QUANTISATION);
  // Other programs name their files and folders by hashes.
  const found = await findByPath(workspace, file);
  const stem = path.basename(found?.name.replace(/^\w+:/, '') ?? ggufStem(file));
  const origin = { source: found?.repository ?? file, sourceStamp: await stampOf(file), quant };
  const installation: Installation = {
    name: quant === own ? stem : `${stem}-${quant}`,
    // A download has no stamp, and serves as well as converting the cache's copy of its repository.
    matches: ({ source, sourceStamp, quant: stored }) =>
      source === origin.source && stored === quant && (sourceStamp ? sourceStamp === origin.sourceStamp : isFolder),
    make: async (folder, name) => ({
      file: quant === own ? file : await convert(file, folder, name, quant, context),
      origin,
    }),
  };
  return install(workspace, installation, context);
}
