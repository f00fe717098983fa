// Whether an unpacked app holds the native code that its platform needs, and no other's.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { platformOf } from './binary-header.js';

/** @import { Target } from './targets.js' */
/** @typedef {{ what: string, folder: string, name: RegExp, symbol: string }} Part */

/** Each library's name, and the function by which ggml registers it. */
const BACKENDS = {
  cpu: { what: 'CPU', name: /^(lib)?ggml-cpu/, symbol: 'ggml_backend_cpu_reg' },
  metal: { what: 'Metal', name: /^(lib)?ggml-metal\./, symbol: 'ggml_backend_metal_reg' },
  cuda: { what: 'CUDA', name: /^(lib)?ggml-cuda\./, symbol: 'ggml_backend_cuda_reg' },
  vulkan: { what: 'Vulkan', name: /^(lib)?ggml-vulkan\./, symbol: 'ggml_backend_vk_reg' },
};
const IN_EVERY_FLAVOUR = [
  { what: 'llama.cpp', name: /^llama-addon\.node$/, symbol: 'napi_register_module' },
  { what: 'llama.cpp', name: /^(lib)?llama\./, symbol: 'llama_model_quantize' },
  { what: 'ggml', name: /^(lib)?ggml\./, symbol: 'ggml_backend_load_all_from_path' },
  { what: 'ggml', name: /^(lib)?ggml-base\./, symbol: 'ggml_mul_mat' },
  BACKENDS.cpu,
];
const CANVAS_SUFFIXES = { mac: '', win: '-msvc', linux: '-gnu' };
/** Without these, Chinese PDFs and scans give no text, and tables no questions. */
const READING_DATA = [
  'sql.js/dist/sql-wasm.wasm',
  'pdfjs-dist/cmaps/Adobe-GB1-UCS2.bcmap',
  '@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz',
  '@tesseract.js-data/chi_sim/4.0.0_best_int/chi_sim.traineddata.gz',
].map((file) => `app/node_modules/${file}`);

/**
 * @param {Target} target
 * @returns {Part[]} with folders under the resources folder
 */
export function nativeParts({ name, os, cpu, flavours }) {
  const libraries = Object.entries(flavours).flatMap(([flavour, backend]) =>
    [...new Set([...IN_EVERY_FLAVOUR, BACKENDS[backend]])].map((part) => ({
      ...part,
      folder: `app/node_modules/@node-llama-cpp/${flavour}/bins/${flavour}`,
    })),
  );
  const canvas = `app/node_modules/@napi-rs/canvas-${os}-${cpu}${CANVAS_SUFFIXES[name]}`;
  const koffi = `app/node_modules/@koromix/koffi-${os}-${cpu}/${os}_${cpu}`;
  return [
    ...libraries,
    { what: 'koffi', folder: koffi, name: /^koffi\.node$/, symbol: 'napi_register_module' },
    { what: 'Skia', folder: canvas, name: /^skia\..*\.node$/, symbol: 'napi_register_module' },
    { what: 'Node', folder: 'app/runtime', name: /^node(\.exe)?$/, symbol: 'napi_create_function' },
  ];
}

/**
 * @param {string} app the unpacked app's folder
 * @param {Target} target
 * @returns {string[]} a sentence for each fault
 */
export function packageFaults(app, target) {
  if (!existsSync(app)) return [`${app} does not exist.`];
  const wanted = `${target.os} ${target.cpu}`;
  const binaries = readdirSync(app, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ folder: parentPath, name, file: path.join(parentPath, name) }))
    .map((binary) => ({ ...binary, platform: platformOf(binary.file) }))
    .filter(({ platform }) => platform !== undefined);
  /** @param {Part} part */
  const isPresent = (part) =>
    binaries.some(
      ({ folder, name, file, platform }) =>
        platform === wanted &&
        path.relative(folder, path.join(app, target.resources, part.folder)) === '' &&
        part.name.test(name) &&
        readFileSync(file).includes(part.symbol),
    );
  return [
    ...nativeParts(target)
      .filter((part) => !isPresent(part))
      .map(({ what, folder }) => `${what} for ${wanted} is missing from ${folder}.`),
    ...['THIRD-PARTY-NOTICES.txt', `bin/${target.command}`, ...READING_DATA]
      .filter((file) => !existsSync(path.join(app, target.resources, file)))
      .map((file) => `${file} is missing.`),
    ...binaries
      .filter(({ platform }) => platform !== wanted)
      .map(({ file, platform }) => `${path.relative(app, file)} is for ${platform}, not ${wanted}.`),
  ];
}
