import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { platformOf } from '../../scripts/packaging/binary-header.js';
import { builderConfig } from '../../scripts/packaging/builder-config.js';
import { packageFaults } from '../../scripts/packaging/check.js';
import { findTarget } from '../../scripts/packaging/targets.js';
import { scratchFile, scratchFolder } from '../support/scratch.ts';

const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');
const elf = (machine) => bytes(`7f454c46 02010100 0000000000000000 0300 ${machine}`);
const pe = (machine) => bytes(`4d5a ${'00'.repeat(58)} 40000000 50450000 ${machine}`);
const HEADERS = {
  'linux x64': elf('3e00'),
  'linux arm64': elf('b700'),
  'darwin arm64': bytes('cffaedfe 0c000001'),
  'darwin x64': bytes('cffaedfe 07000001'),
  'darwin universal': bytes('cafebabe 00000002'),
  'win32 x64': pe('6486'),
  'win32 arm64': pe('64aa'),
};
const binary = (platform, symbol = '') => Buffer.concat([HEADERS[platform], Buffer.from(symbol)]);

const GPUS = { mac: { metal: 'metal' }, win: { cuda: 'cuda', vulkan: 'vk' }, linux: { cuda: 'cuda', vulkan: 'vk' } };

const CANVASES = { mac: 'darwin-arm64', win: 'win32-x64-msvc', linux: 'linux-x64-gnu' };
const DATA = {
  'app/node_modules/sql.js/dist/sql-wasm.wasm': 'data',
  'app/node_modules/pdfjs-dist/cmaps/Adobe-GB1-UCS2.bcmap': 'data',
  'app/node_modules/@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz': 'data',
  'app/node_modules/@tesseract.js-data/chi_sim/4.0.0_best_int/chi_sim.traineddata.gz': 'data',
};

/** The smallest package that is right, with the files whose paths match a pattern changed or left out. */
function faultsOf(name, { pattern = /^$/, content = undefined, extra = {} } = {}) {
  const target = findTarget(name);
  const { os, cpu } = target;
  const library = (stem) => (name === 'win' ? `${stem}.dll` : `lib${stem}.so`);
  const symbols = {
    [`app/node_modules/@koromix/koffi-${os}-${cpu}/${os}_${cpu}/koffi.node`]: 'napi_register_module_v1',
    [`app/node_modules/@napi-rs/canvas-${CANVASES[name]}/skia.${CANVASES[name]}.node`]: 'napi_register_module_v1',
    [`app/runtime/${target.node}`]: 'napi_create_function',
  };
  for (const gpu of [...(name === 'mac' ? [] : ['']), ...Object.keys(GPUS[name])]) {
    const flavour = [name, cpu, gpu].filter(Boolean).join('-');
    const folder = `app/node_modules/@node-llama-cpp/${flavour}/bins/${flavour}`;
    symbols[`${folder}/llama-addon.node`] = 'napi_register_module_v1';
    symbols[`${folder}/${library('llama.v0')}`] = 'llama_model_quantize';
    symbols[`${folder}/${library('ggml.v0')}`] = 'ggml_backend_load_all_from_path';
    symbols[`${folder}/${library('ggml-base')}`] = 'ggml_mul_mat';
    symbols[`${folder}/${library('ggml-cpu-plain')}`] = 'ggml_backend_cpu_reg';
    if (gpu) symbols[`${folder}/${library(`ggml-${gpu}`)}`] = `ggml_backend_${GPUS[name][gpu]}_reg`;
  }
  const binaries = Object.entries(symbols).map(([file, symbol]) => [file, binary(`${os} ${cpu}`, symbol)]);
  const texts = {
    'THIRD-PARTY-NOTICES.txt': 'MZ is no program',
    [`bin/${target.command}`]: 'script',
    ...DATA,
    ...extra,
  };
  const app = scratchFolder();
  for (const [file, original] of [...binaries, ...Object.entries(texts)]) {
    const [place, written] = [path.join(app, target.resources, file), pattern.test(file) ? content : original];
    mkdirSync(path.dirname(place), { recursive: true });
    if (written) writeFileSync(place, written);
  }
  return packageFaults(app, target);
}

test.each(['mac', 'win', 'linux'])('a whole %s package passes', (name) => {
  expect(faultsOf(name)).toEqual([]);
});

test.each([
  ['mac', 'Metal', /ggml-metal/],
  ['mac', 'koffi', /koffi/],
  ['mac', 'THIRD-PARTY-NOTICES.txt', /NOTICES/],
  ['mac', 'Skia', /skia/],
  ['win', 'Skia', /skia/],
  ['win', '.*chi_sim.traineddata.gz', /chi_sim/],
  ['win', 'CUDA', /ggml-cuda/],
  ['win', 'Vulkan', /ggml-vulkan/],
  ['win', 'bin/whetstone.cmd', /^bin/],
  ['linux', 'CUDA', /ggml-cuda/],
  ['linux', 'Vulkan', /ggml-vulkan/],
  ['linux', 'Node', /runtime/],
])('a %s package without %s fails', (name, what, pattern) => {
  expect(faultsOf(name, { pattern })).toEqual([expect.stringMatching(`^${what} .*is missing`)]);
});

test('a file with the name of a backend is not enough', () => {
  const cpuBackend = binary('darwin arm64', 'ggml_backend_cpu_reg');
  for (const content of ['ggml_backend_metal_reg', cpuBackend, binary('darwin x64', 'ggml_backend_metal_reg')])
    expect(faultsOf('mac', { pattern: /ggml-metal/, content })[0]).toMatch(/^Metal for darwin arm64 is missing/);
});

test.each(['mac', 'win', 'linux'])("a %s package with any other platform's code fails, whatever its name", (name) => {
  const { os, cpu } = findTarget(name);
  for (const platform of Object.keys(HEADERS).filter((other) => other !== `${os} ${cpu}`)) {
    const faults = faultsOf(name, { extra: { 'app/.hidden/notes.txt': binary(platform) } });
    expect(faults).toEqual([expect.stringContaining(`notes.txt is for ${platform}, not ${os} ${cpu}.`)]);
  }
});

test('the header of a real program names this machine', () => {
  expect([`${process.platform} ${process.arch}`, 'darwin universal']).toContain(platformOf(process.execPath));
});

test('text is never taken for a program, even when it begins like one', () => {
  const texts = fc.tuple(fc.constantFrom('', 'MZ', 'ELF'), fc.string({ size: 'medium' }));
  fc.assert(fc.property(texts, (parts) => platformOf(scratchFile('text', parts.join(''))) === undefined));
});

test('a Mac app is signed ad hoc without a certificate, and must be signed with one that is given', () => {
  const macFor = (env) => builderConfig(findTarget('mac'), { dependencies: '.', notices: '.', env }).mac;
  expect(macFor({})).toMatchObject({ hardenedRuntime: true, identity: '-', notarize: false });
  const signed = macFor({ CSC_LINK: 'certificate.p12' });
  expect([signed.forceCodeSigning, signed.identity, signed.notarize]).toEqual([true, undefined, undefined]);
});
