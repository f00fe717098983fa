// What a package carries besides Electron and our own code. It is installed apart from the checkout's modules, for the
// target's system, so that it holds the same on whichever machine it is made.
import { copyFileSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { hashOf, inRoot, installLocked, makeIfStale } from '../checkout.js';
import { writeLlamaLicences } from './llama-licences.js';
import { findTarget } from './targets.js';

/** @import { Target } from './targets.js' */

const NODE_PROJECT = inRoot('scripts', 'packaging', 'node');
/** Sources and tools for compiling llama.cpp, which the app never does. npm counts TypeScript as its peer. */
const BUILD_ONLY = ['typescript', 'node-llama-cpp/llama/gitRelease.bundle', '.package-lock.json'];
const NEVER_LOADED = /\.(map|d\.[cm]?ts|lib|exp)$/;

/** @param {string} file */
const remove = (file) => rmSync(file, { recursive: true, force: true });

/**
 * @param {string} project the folder with the lock file
 * @param {string} folder
 * @param {Target} target
 */
function install(project, folder, { os, cpu }) {
  mkdirSync(folder, { recursive: true });
  for (const name of ['package.json', 'package-lock.json'])
    copyFileSync(path.join(project, name), path.join(folder, name));
  const platform = [`--os=${os}`, `--cpu=${cpu}`, '--libc=glibc'];
  installLocked(folder, ['--omit=dev', '--ignore-scripts', '--no-bin-links', ...platform]);
  return path.join(folder, 'node_modules');
}

/**
 * @param {string} modules
 * @param {Target} target
 */
function prune(modules, target) {
  // npm also installs the ARM builds on x64, and 360 MB for CUDA 12, whose cards Vulkan serves.
  const flavours = readdirSync(path.join(modules, '@node-llama-cpp'));
  for (const flavour of flavours.filter((name) => !(name in target.flavours)))
    remove(path.join(modules, '@node-llama-cpp', flavour));
  for (const name of [...BUILD_ONLY, '@koromix/koffi-linux-x64/musl_x64']) remove(path.join(modules, name));
  for (const name of readdirSync(modules, { recursive: true, encoding: 'utf8' }))
    if (NEVER_LOADED.test(name)) remove(path.join(modules, name));
}

/**
 * @param {string} folder
 * @param {Target} target
 */
function installNode(folder, target) {
  const scratch = path.join(folder, 'download');
  /** @param {Target} system */
  const nodeFor = (system) => path.join(install(NODE_PROJECT, scratch, system), system.nodePackage);
  const node = nodeFor(target);
  renameSync(path.join(node, 'bin', target.node), path.join(folder, target.node));
  // The Windows package lacks the licence, which is one text for every system.
  const licensed = target.name === 'win' ? nodeFor(findTarget('linux')) : node;
  renameSync(path.join(licensed, 'LICENSE'), path.join(folder, 'LICENSE'));
  remove(scratch);
}

/**
 * @param {Target} target
 * @returns a folder with node_modules/, runtime/ (Node) and llama.cpp/ (its licences)
 */
export async function gatherDependencies(target) {
  const folder = inRoot('.cache', 'package', target.name);
  await makeIfStale(folder, hashOf(['package-lock.json', 'scripts/packaging']), () => {
    console.error(`Installing dependencies for ${target.os} ${target.cpu}…`);
    const modules = install(inRoot(), folder, target);
    writeLlamaLicences(path.join(modules, 'node-llama-cpp/llama/gitRelease.bundle'), path.join(folder, 'llama.cpp'));
    prune(modules, target);
    installNode(path.join(folder, 'runtime'), target);
  });
  return folder;
}
