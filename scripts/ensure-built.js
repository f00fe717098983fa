// Installs and builds whatever is missing or out of date. It is also npm's "prepare" step.
import { chmodSync, existsSync, statSync } from 'node:fs';
import { hashOf, inRoot, installLocked, makeIfStale, runNode } from './checkout.js';

const SOURCES = [
  'native',
  'electron',
  'renderer',
  'tsconfig.json',
  'vite.config.ts',
  'scripts/bundle-processes.js',
  'package-lock.json',
];

const hasBuildTools = () => existsSync(inRoot('node_modules', 'vite'));

function isInstalled() {
  const installed = statSync(inRoot('node_modules', '.package-lock.json'), { throwIfNoEntry: false });
  // npm writes the lock file just before or after its own record of what is installed.
  return hasBuildTools() && installed && installed.mtimeMs + 5000 > statSync(inRoot('package-lock.json')).mtimeMs;
}

function install() {
  console.error('Installing dependencies…');
  // A "prepare" step inherits the options of the command around it.
  installLocked(inRoot(), ['--include=dev', '--ignore-scripts', '--global=false', '--dry-run=false']);
}

function build() {
  if (!hasBuildTools()) install();
  console.error('Building…');
  runNode('Compiling', [inRoot('node_modules', 'typescript', 'bin', 'tsc'), '--noCheck']);
  runNode('Assembling', [inRoot('scripts', 'assemble-kernels.js')]);
  runNode('Bundling the command', [inRoot('scripts', 'bundle-processes.js')]);
  runNode('Bundling the window', [inRoot('scripts', 'bundle-window.js')]);
  chmodSync(inRoot('dist', 'electron', 'cli', 'main.js'), 0o755);
}

// As "prepare" it may be inside an install, which it must not start again.
if (process.env.npm_lifecycle_event !== 'prepare' && !isInstalled()) install();
await makeIfStale(inRoot('dist'), hashOf(SOURCES), build);
