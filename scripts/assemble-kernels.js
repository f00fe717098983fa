// Turns the merge's kernels from text into WebAssembly. It runs after the compiler, whose output it reads.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import openWabt from 'wabt';
import { inRoot } from './checkout.js';

const source = inRoot('dist', 'electron', 'lab', 'merging', 'arithmetic', 'kernel-text.js');
const { kernelText } = /** @type {{ kernelText: () => string }} */ (await import(pathToFileURL(source).href));
const kernels = (await openWabt()).parseWat('kernels', kernelText(), { threads: true });
writeFileSync(inRoot('dist', 'merge-kernels.wasm'), kernels.toBinary({}).buffer);
