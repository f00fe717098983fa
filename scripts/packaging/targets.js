/**
 * @typedef {object} Target
 * @property {'mac' | 'win' | 'linux'} name electron-builder's and node-llama-cpp's word for the system
 * @property {NodeJS.Platform} os
 * @property {'arm64' | 'x64'} cpu
 * @property {string} installer
 * @property {string} unpacked where electron-builder leaves the app, under release/
 * @property {string} resources the resources folder within that
 * @property {Record<string, Backend>} flavours node-llama-cpp's builds that the app carries, and what each adds
 * @property {string} node the name of Node's program
 * @property {string} command the name of the script that starts the command line
 *
 * @typedef {'cpu' | 'metal' | 'cuda' | 'vulkan'} Backend
 */

/** @type {readonly Target[]} */
export const TARGETS = [
  {
    name: 'mac',
    os: 'darwin',
    cpu: 'arm64',
    installer: 'dmg',
    unpacked: 'mac-arm64',
    resources: 'Whetstone.app/Contents/Resources',
    flavours: { 'mac-arm64-metal': 'metal' },
    node: 'node',
    command: 'whetstone',
  },
  {
    name: 'win',
    os: 'win32',
    cpu: 'x64',
    installer: 'nsis',
    unpacked: 'win-unpacked',
    resources: 'resources',
    flavours: { 'win-x64': 'cpu', 'win-x64-cuda': 'cuda', 'win-x64-vulkan': 'vulkan' },
    node: 'node.exe',
    command: 'whetstone.cmd',
  },
  {
    name: 'linux',
    os: 'linux',
    cpu: 'x64',
    installer: 'tar.gz',
    unpacked: 'linux-unpacked',
    resources: 'resources',
    flavours: { 'linux-x64': 'cpu', 'linux-x64-cuda': 'cuda', 'linux-x64-vulkan': 'vulkan' },
    node: 'node',
    command: 'whetstone',
  },
];

/** @param {string | undefined} name this machine's system, if undefined */
export function findTarget(name = undefined) {
  const target = TARGETS.find((each) => (name === undefined ? each.os === process.platform : each.name === name));
  if (!target)
    throw new Error(`There is no package for "${name ?? process.platform}"; build on macOS, Windows or Linux.`);
  return target;
}
