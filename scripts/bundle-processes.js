// Node takes over a millisecond to find and load each module, and the command, the service and a worker have hundreds.
// This replaces their compiled entry points with bundles. The other files stay, for the shell, threads and benchmarks.
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'vite';
import { inRoot } from './checkout.js';

const ENTRIES = ['electron/cli/main', 'electron/lab/jobs/worker', 'electron/shell/service-process'];
const CHUNKS = 'chunks';

/** The libraries that most starts need. Any other is loaded from node_modules, where it finds its own files. */
const BUNDLED = /^(zod|yaml|commander|node-llama-cpp|@huggingface\/jinja|@orpc\/.*)$/;
/** Native code, which those import in turn. */
const NATIVE = /^(electron$|@node-llama-cpp\/|@reflink\/)/;

const LLAMA = path.dirname(createRequire(import.meta.url).resolve('node-llama-cpp'));
/** node-llama-cpp tries each build of llama.cpp in a child process, which runs this module and needs little else. */
const PROBE = 'testBindingBinary';

/** @param {string} file */
const isInside = (file, folder = LLAMA) => path.normalize(file).startsWith(folder + path.sep);

/** @type {import('vite').Plugin} */
const libraries = {
  name: 'libraries',
  enforce: 'pre',
  resolveId(name, importer) {
    if (!importer) return;
    if (name.endsWith(`/${PROBE}.js`)) return { id: `./${PROBE}.js`, external: true };
    const isLibrary = !name.startsWith('.') && !path.isAbsolute(name);
    const stays = isInside(importer, inRoot('dist')) ? !BUNDLED.test(name) : NATIVE.test(name);
    return isLibrary && stays ? { id: name, external: true } : undefined;
  },
  // node-llama-cpp finds its files from where its modules are installed.
  transform(code, file) {
    if (!isInside(file) || file.endsWith(`${PROBE}.js`)) return;
    const place = JSON.stringify(path.relative(LLAMA, file).replaceAll(path.sep, '/'));
    const installed = `new URL(${place}, import.meta.resolve("node-llama-cpp")).href`;
    return { code: code.replaceAll('import.meta.url', installed), moduleSideEffects: false };
  },
};

/**
 * @param {Record<string, string>} input the files to write under dist, and what each is made from
 * @param {import('vite').BuildEnvironmentOptions} options
 */
const bundle = (input, options = {}) =>
  build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    plugins: [libraries],
    ssr: { noExternal: true },
    build: {
      ssr: true,
      target: 'node20',
      outDir: inRoot('dist'),
      emptyOutDir: false,
      rolldownOptions: {
        input,
        output: {
          entryFileNames: '[name].js',
          chunkFileNames: `${CHUNKS}/[name]-[hash].js`,
          comments: { legal: true, jsdoc: false, annotation: false },
        },
      },
      ...options,
    },
  });

await bundle(Object.fromEntries(ENTRIES.map((name) => [name, inRoot('dist', `${name}.js`)])), {
  license: { fileName: `${CHUNKS}/licences.md` },
});
await bundle({ [`${CHUNKS}/${PROBE}`]: path.join(LLAMA, 'bindings', 'utils', `${PROBE}.js`) });
