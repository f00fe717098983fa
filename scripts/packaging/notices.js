// THIRD-PARTY-NOTICES.txt, from what a package really holds.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { inRoot } from '../checkout.js';

/** @typedef {{ name: string, version?: string, identifier?: string, text?: string }} Notice */

const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = '='.repeat(100);

const Manifest = z.object({ name: z.string(), version: z.string(), license: z.string().optional().catch(undefined) });
const LockFile = z.object({ packages: z.record(z.string(), z.object({ version: z.string().optional() })) });
const Bundled = z.array(
  z.object({ name: z.string(), version: z.string(), identifier: z.string().optional(), text: z.string().optional() }),
);

/** @param {string[]} parts */
const readJson = (...parts) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));

/** @param {string} folder */
const licencesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map(({ name }) => readFileSync(path.join(folder, name), 'utf8').trim())
    .join('\n\n');

/**
 * @param {string} folder one with a lock file and the modules that were kept of it
 * @returns {Notice[]}
 */
function moduleNotices(folder) {
  return Object.keys(LockFile.parse(readJson(folder, 'package-lock.json')).packages)
    .filter((place) => place !== '' && existsSync(path.join(folder, place)))
    .map((place) => {
      const { name, version, license } = Manifest.parse(readJson(folder, place, 'package.json'));
      return { name, version, identifier: license, text: licencesIn(path.join(folder, place)) };
    });
}

/** @param {Notice} notice */
function section({ name, version, identifier, text }) {
  if (!text && !identifier) throw new Error(`${name} states no licence, so it cannot be shipped; replace it.`);
  const title = [name, version, identifier && `(${identifier})`].filter(Boolean).join(' ');
  return `${RULE}\n${title}\n${RULE}\n\n${text || `Its package names the ${identifier} licence, and holds no text of it.`}\n`;
}

/**
 * @param {string} dependencies the folder from gatherDependencies
 * @param {string} electronVersion
 */
export function thirdPartyNotices(dependencies, electronVersion) {
  const chromium =
    'The licences of Chromium and its libraries are in LICENSES.chromium.html, which the app also holds.';
  const libraries = [
    ...moduleNotices(dependencies),
    ...Bundled.parse(readJson(inRoot('dist', 'renderer', 'licences.json'))),
  ].sort((a, b) => a.name.localeCompare(b.name, 'en'));
  const sections = [
    {
      name: 'Electron',
      version: electronVersion,
      text: `${licencesIn(inRoot('node_modules', 'electron'))}\n\n${chromium}`,
    },
    {
      name: 'Node.js',
      version: process.versions.node,
      text: licencesIn(path.join(dependencies, 'runtime')),
    },
    { name: 'llama.cpp and ggml', text: licencesIn(path.join(dependencies, 'llama.cpp')) },
    ...new Map(libraries.map((notice) => [`${notice.name} ${notice.version}`, notice])).values(),
  ].map(section);
  return ['Whetstone includes the following software, each under its own licence.\n', ...sections].join('\n');
}
