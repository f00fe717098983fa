// What a package carries besides Electron and our own code. It is installed apart from the checkout's modules, so
// that it holds only what the lock file gives for that system.
import { copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { hashOf, inRoot, installLocked, makeIfStale } from '../checkout.js';
import { copyNode } from './carried-node.js';
import { writeLlamaLicences } from './llama-licences.js';

/** @import { Target } from './targets.js' */

/** Sources and tools for compiling llama.cpp, which the app never does. npm counts TypeScript as its peer. */
const BUILD_ONLY = ['typescript', 'node-llama-cpp/llama/gitRelease.bundle', '.package-lock.json'];
/** Builds for browsers, and the data of Tesseract's older engine: 100 MB. */
const UNUSED = [
  /^pdfjs-dist\/(build|web|image_decoders|types|legacy\/(web|image_decoders|build\/.*\.(min|sandbox)\..*))$/,
  /^sql\.js\/dist\/(?!sql-wasm\.(js|wasm)$).+$/,
  /^tesseract\.js\/(dist|docs|examples)$/,
  /^tesseract\.js-core\/.*\.wasm\.js$/,
  /^@tesseract\.js-data\/\w+\/4\.0\.0$/,
  // Only its script for browsers unpacks with this.
  /^zlibjs$/,
];
const NEVER_LOADED = /\.(map|d\.[cm]?ts|lib|exp)$/;

/** @param {string} file */
const remove = (file) => rmSync(file, { recursive: true, force: true });

/**
 * @param {string} folder
 * @param {Target} target
 */
function install(folder, { os, cpu }) {
  mkdirSync(folder, { recursive: true });
  for (const name of ['package.json', 'package-lock.json']) copyFileSync(inRoot(name), path.join(folder, name));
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
    if ([NEVER_LOADED, ...UNUSED].some((pattern) => pattern.test(name.replaceAll(path.sep, '/'))))
      remove(path.join(modules, name));
}

/**
 * @param {Target} target
 * @returns a folder with node_modules/, runtime/ (Node) and llama.cpp/ (its licences)
 */
export async function gatherDependencies(target) {
  const folder = inRoot('.cache', 'package', target.name);
  await makeIfStale(folder, hashOf(['package-lock.json', 'scripts/packaging']) + process.version, () => {
    copyNode(path.join(folder, 'runtime'), target);
    console.error(`Installing dependencies for ${target.os} ${target.cpu}…`);
    const modules = install(folder, target);
    writeLlamaLicences(path.join(modules, 'node-llama-cpp/llama/gitRelease.bundle'), path.join(folder, 'llama.cpp'));
    prune(modules, target);
  });
  return folder;
}
