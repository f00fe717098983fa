// The plain Node that a package carries is the one that builds it, so it is as trustworthy as the build itself.
import { copyFileSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';

/** @import { Target } from './targets.js' */

/** From the program's folder: in Node's archive for Windows, in its others, and in a system package. */
const LICENCE_PLACES = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE'];

/**
 * @param {string} folder
 * @param {Target} target
 */
export function copyNode(folder, target) {
  const program = realpathSync(process.execPath);
  const licence = LICENCE_PLACES.map((place) => path.resolve(path.dirname(program), place)).find(existsSync);
  // Homebrew's and Debian's builds need libraries that a user's machine would lack.
  const needsLibraries = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
  if (process.arch !== target.cpu || needsLibraries || !licence) {
    throw new Error(
      `${program} cannot be carried in the app; package with a ${target.cpu} Node from nodejs.org's archives, as nvm installs.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  copyFileSync(program, path.join(folder, target.node));
  copyFileSync(licence, path.join(folder, 'LICENSE'));
}
