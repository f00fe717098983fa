import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const LICENCE_FILES = /^(LICENSE|licenses\/.*|vendor\/.*\/LICENSE[^/]*)$/;
/** Its licence is the comment that it opens with. */
const TINY_BLAS = 'ggml/src/ggml-cpu/llamafile/sgemm.cpp';

/**
 * The prebuilt libraries come without the licences of llama.cpp and ggml; the sources that they were built from have them.
 * @param {string} bundle those sources, as a git bundle
 * @param {string} folder
 */
export function writeLlamaLicences(bundle, folder) {
  const clone = path.join(folder, 'sources');
  /** @param {string[]} words */
  const git = (...words) => execFileSync('git', ['--git-dir', clone, ...words], { encoding: 'utf8' });
  mkdirSync(folder, { recursive: true });
  execFileSync('git', ['clone', '--quiet', '--bare', bundle, clone]);
  const files = git('ls-tree', '-r', '--name-only', 'HEAD').split('\n');
  const licences = files
    .filter((file) => LICENCE_FILES.test(file))
    .map((file) => `${file}:\n\n${git('show', `HEAD:${file}`)}`);
  const [header = ''] = git('show', `HEAD:${TINY_BLAS}`).split('\n\n');
  licences.push(`${TINY_BLAS}:\n\n${header.replace(/^\/\/ ?/gm, '')}`);
  writeFileSync(path.join(folder, 'LICENSE'), licences.join('\n'));
  rmSync(clone, { recursive: true, force: true });
}
