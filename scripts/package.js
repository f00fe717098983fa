// npm run package [-- --dir]: makes the installer, or only the unpacked app, in release/.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fail, hashOf, inRoot, makeIfStale, ROOT } from './checkout.js';
import { builderConfig } from './packaging/builder-config.js';
import { packageFaults } from './packaging/check.js';
import { gatherDependencies } from './packaging/dependencies.js';
import { thirdPartyNotices } from './packaging/notices.js';
import { findTarget } from './packaging/targets.js';

/** @import { Target } from './packaging/targets.js' */

const SOURCES = ['dist', 'resources', 'scripts', 'package.json', 'LICENSE'];

function chooseElectron() {
  const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const electronVersion = electronDist
    ? readFileSync(path.join(electronDist, 'version'), 'utf8').trim().replace(/^v/, '')
    : String(JSON.parse(readFileSync(inRoot('node_modules', 'electron', 'package.json'), 'utf8')).version);
  return { electronDist, electronVersion };
}

/**
 * @param {Target} target
 * @param {string} format
 */
async function pack(target, format) {
  const { Arch, build, Platform } = await import('electron-builder');
  const [electron, dependencies] = [chooseElectron(), await gatherDependencies(target)];
  const notices = path.join(dependencies, 'notices.txt');
  writeFileSync(notices, thirdPartyNotices(dependencies, electron.electronVersion));
  const config = builderConfig(target, { dependencies, notices, env: process.env });
  // electron-builder signs nothing for a pull request, to guard certificates; an ad-hoc signature needs none.
  if (target.name === 'mac' && config.mac?.identity === '-') process.env.CSC_FOR_PULL_REQUEST = 'true';
  /** @param {{ appOutDir: string }} context */
  const afterPack = ({ appOutDir }) => {
    const faults = packageFaults(appOutDir, target);
    if (faults.length > 0) throw new Error(['The package is wrong:', ...faults].join('\n  '));
    console.error(
      `Checked: ${Object.keys(target.flavours).join(', ')}, koffi, Skia and Node, and no other platform's code.`,
    );
  };
  await build({
    projectDir: ROOT,
    targets: Platform.fromString(target.name).createTarget(format, Arch[target.cpu]),
    publish: 'never',
    config: { ...config, ...electron, afterPack },
  });
}

// A workflow passes a secret that is not set as an empty variable, which electron-builder would take for a file's name.
for (const [name, value] of Object.entries(process.env)) if (value === '') delete process.env[name];

try {
  const { values } = parseArgs({ options: { dir: { type: 'boolean' } } });
  const target = findTarget();
  const unpacked = inRoot('release', target.unpacked);
  // An installer is always made anew, since its signature depends on more than files.
  const inputs = values.dir
    ? hashOf(SOURCES) + JSON.stringify([chooseElectron(), process.version])
    : crypto.randomUUID();
  await makeIfStale(unpacked, inputs, () => pack(target, values.dir ? 'dir' : target.installer), `${unpacked}.stamp`);
} catch (error) {
  fail(error instanceof Error ? error.message : String(error));
}
