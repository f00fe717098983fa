import { existsSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { pullModel } from '../../../../electron/lab/models/install.ts';
import { describeLibrary, importFromDisk } from '../../../../electron/lab/models/library.ts';
import { removeModel } from '../../../../electron/lab/models/remove.ts';
import { resolveModel } from '../../../../electron/lab/models/resolve.ts';
import { encodeAdapter } from '../../../../native/model/adapter-gguf.ts';
import { randomAdapter } from '../../../../native/model/random-model.ts';
import { tinyConfig } from '../../../support/engine.ts';
import { editedGguf } from '../../../support/gguf-edits.ts';
import { mockHub } from '../../../support/mock-hub.ts';
import { filesOf, link, put, putInHubCache } from '../../../support/other-programs.ts';
import { ollamaBlob, ollamaManifest, putOllamaBlob } from '../../../support/other-programs.ts';
import { bytesOfPieces, recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf, writeTinyFolder } from '../../../support/tiny-models.ts';

const file = await tinyGguf({ quant: 'q8_0' });
const gguf = readFileSync(file);
const adapter = bytesOfPieces(encodeAdapter(randomAdapter(tinyConfig('qwen3'), 2)));
const projector = await editedGguf(file, { 'general.architecture': 'clip', 'tokenizer.ggml.model': undefined });
const safetensors = filesOf(writeTinyFolder({ shards: 2, type: 'bf16' }));

let home, workspace, hub;
const inHome = (...parts) => path.join(home, ...parts);
const found = async () => (await describeLibrary(workspace)).found;
const names = async () => (await found()).map(({ name }) => name);
const resolve = (name) => resolveModel(workspace, name, recordingContext());

beforeEach(async () => {
  [home, workspace, hub] = [scratchFolder(), { root: scratchFolder() }, await mockHub({})];
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, home);
  for (const name of ['LMSTUDIO_HOME', 'HF_HUB_CACHE', 'HUGGINGFACE_HUB_CACHE', 'HF_HOME', 'XDG_CACHE_HOME']) {
    vi.stubEnv(name, undefined);
  }
  // Without it, the store of a Linux service would be searched too.
  vi.stubEnv('OLLAMA_MODELS', inHome('ollama'));
  vi.stubEnv('HF_ENDPOINT', hub.url);
});
afterEach(() => {
  hub[Symbol.dispose]();
  vi.unstubAllEnvs();
});

test("LM Studio's whole language models are listed, linked and split ones too, and nothing else", async () => {
  const at = (name) => inHome('.lmstudio', 'models', 'maker', 'Tiny-GGUF', name);
  put(at('Tiny-Q8_0.gguf'), gguf);
  link(at('linked.gguf'), file);
  link(at('dangling.gguf'), inHome('gone'));
  link(at('loop'), inHome('.lmstudio', 'models'));
  put(at('big/Big-00001-of-00002.gguf'), await editedGguf(file, {}, (tensors) => tensors.slice(0, 5)));
  put(at('big/Big-00002-of-00002.gguf'), await editedGguf(file, {}, (tensors) => tensors.slice(5)));
  put(at('Half-00001-of-00002.gguf'), gguf);
  put(at('downloading_Next.gguf.part'), gguf);
  put(at('cut.gguf'), gguf.subarray(0, -100));
  put(at('empty.gguf'), '');
  put(at('mmproj-F16.gguf'), projector);
  put(at('lora.gguf'), adapter);
  put(at('embedding.gguf'), await editedGguf(file, { 'qwen3.pooling_type': 3 }));
  const [whole, split, linked, ...others] = await found();
  expect(whole).toEqual({
    name: 'lmstudio:maker/Tiny-GGUF/Tiny-Q8_0',
    owner: 'LM Studio',
    path: at('Tiny-Q8_0.gguf'),
    architecture: 'qwen3',
    quant: 'q8_0',
    parameters: 104_896,
    bytes: gguf.length,
    trainable: true,
    fit: 'trains',
  });
  expect(split).toMatchObject({ name: 'lmstudio:maker/Tiny-GGUF/big/Big', parameters: whole.parameters });
  expect([linked.path, others]).toEqual([at('linked.gguf'), []]);
});

test('LM Studio is followed to its older home, to the one in its pointer, and to the folder in its settings', async () => {
  put(inHome('.cache', 'lm-studio', 'models', 'a', 'b', 'older.gguf'), gguf);
  expect(await names()).toEqual(['lmstudio:a/b/older']);
  put(inHome('.lmstudio-home-pointer'), `${inHome('moved')}\n`);
  put(inHome('moved', 'models', 'a', 'b', 'moved.gguf'), gguf);
  put(inHome('moved', 'settings.json'), '{"downloadsFolder": ');
  expect(await names()).toEqual(['lmstudio:a/b/moved']);
  put(inHome('moved', 'settings.json'), JSON.stringify({ downloadsFolder: inHome('disk') }));
  put(inHome('disk', 'a', 'b', 'chosen.gguf'), gguf);
  expect(await names()).toEqual(['lmstudio:a/b/chosen']);
});

test("Ollama's models have the names that Ollama shows, in both of its layouts, and are used in place", async () => {
  const store = inHome('ollama');
  const tag = (place, text) => put(path.join(store, 'manifests', place), text);
  const newer = await editedGguf(file, { 'general.name': 'newer' });
  tag('registry.ollama.ai/library/tiny/latest', ollamaManifest(store, { projector, model: gguf, template: '{{ . }}' }));
  tag('registry.ollama.ai/maker/tuned/v1', ollamaManifest(store, { model: gguf, adapter }));
  tag('hf.co/maker/Tiny-GGUF/Q8_0', ollamaManifest(store, { model: gguf }));
  tag('registry.ollama.ai/library/tiny/1b', ollamaManifest(store, { model: gguf }));
  const manifests = [putOllamaBlob(store, 'manifest', ollamaManifest(store, { model: newer }))];
  const list = JSON.stringify({ schemaVersion: 2, manifests });
  link(path.join(store, 'manifests-v2/ollama.com/library/tiny/1b'), put(ollamaBlob(store, list), list));
  tag('registry.ollama.ai/library/cloud/latest', '{"layers": null}');
  tag('registry.ollama.ai/library/torn/latest', '{"layers": [');
  tag('registry.ollama.ai/library/lost/latest', ollamaManifest(store, { model: 'lost' }));
  rmSync(ollamaBlob(store, 'lost'));

  expect(await names()).toEqual([
    'ollama:tiny:1b',
    'ollama:hf.co/maker/Tiny-GGUF:Q8_0',
    'ollama:tiny:latest',
    'ollama:maker/tuned:v1',
  ]);
  const model = await resolve('ollama:tiny');
  expect(model).toMatchObject({ name: 'ollama-tiny-latest', file: ollamaBlob(store, gguf) });
  expect(await resolve(model.name)).toEqual(model);
  expect((await resolve('ollama:tiny:1b')).file).toBe(ollamaBlob(store, newer));
  expect((await resolve('ollama:maker/tuned:v1')).adapterFile).toBe(ollamaBlob(store, adapter));
  await expect(resolve('ollama:lost')).rejects.toThrow('is not a file, a run or a model');
  expect((await describeLibrary(workspace)).models).toEqual([]);
});

test('importing what another program holds copies nothing, and removing it deletes nothing', async () => {
  const store = inHome('ollama');
  put(path.join(store, 'manifests/registry.ollama.ai/library/tiny/1b'), ollamaManifest(store, { model: gguf }));
  const take = (from) => importFromDisk(workspace, { path: from }, recordingContext());
  const model = await take('ollama:tiny:1b');
  expect(model).toMatchObject({ name: 'tiny-1b', inPlace: true, path: ollamaBlob(store, gguf) });
  expect(await take(model.path)).toEqual(model);
  await removeModel(workspace, model.name);
  expect(existsSync(model.path)).toBe(true);
});

test.each([
  [{}, '.cache/huggingface/hub'],
  [{ XDG_CACHE_HOME: '~/x' }, 'x/huggingface/hub'],
  [{ XDG_CACHE_HOME: '~/x', HF_HOME: '~/h' }, 'h/hub'],
  [{ HF_HOME: '~/h', HUGGINGFACE_HUB_CACHE: '~/old' }, 'old'],
  [{ HUGGINGFACE_HUB_CACHE: '~/old', HF_HUB_CACHE: '~/new' }, 'new'],
])('with %j the Hugging Face cache is in %s', async (variables, folder) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  putInHubCache(inHome(folder), 'maker/Tiny-GGUF', { 'Tiny-Q8_0.gguf': gguf });
  expect(await names()).toEqual(['hf:maker/Tiny-GGUF/Tiny-Q8_0']);
});

test('a snapshot is listed only if it is whole and can be converted, and is converted once', async () => {
  const cache = inHome('.cache/huggingface/hub');
  const without = (name) => Object.fromEntries(Object.entries(safetensors).filter(([other]) => other !== name));
  putInHubCache(cache, 'maker/Tiny', { 'config.json': '{}' }, 'older');
  putInHubCache(cache, 'maker/Tiny', safetensors);
  putInHubCache(cache, 'maker/Unfinished', without('model-00002-of-00002.safetensors'));
  putInHubCache(cache, 'maker/Mute', without('tokenizer.json'));
  putInHubCache(cache, 'maker/Bert', { ...safetensors, 'config.json': '{"model_type": "bert"}' });
  put(path.join(cache, 'models--maker--Begun', 'blobs', 'abc.incomplete'), 'a');
  expect(await found()).toMatchObject([{ name: 'hf:maker/Tiny', quant: 'bf16', parameters: 104_896, trainable: true }]);

  const model = await resolve('hf:maker/Tiny');
  expect(model).toMatchObject({ name: 'tiny-q8_0', source: 'maker/Tiny' });
  expect([await resolve('hf:maker/Tiny'), await resolve('maker/Tiny')]).toEqual([model, model]);
  expect([(await describeLibrary(workspace)).models.length, hub.requests]).toEqual([1, []]);
});

test('a pull takes from the cache what is there, and asks the Hub only for the rest', async () => {
  const cache = inHome('.cache/huggingface/hub');
  const snapshot = putInHubCache(cache, 'Qwen/Qwen3-0.6B-GGUF', { 'Qwen3-0.6B-Q8_0.gguf': gguf });
  putInHubCache(cache, 'Qwen/Qwen3-1.7B', safetensors);
  const pull = (name) => pullModel(workspace, name, undefined, recordingContext());
  expect(await pull('qwen3-0.6b')).toMatchObject({ inPlace: true, path: path.join(snapshot, 'Qwen3-0.6B-Q8_0.gguf') });
  expect(await pull('qwen3-1.7b:f16')).toMatchObject({ inPlace: false, quant: 'f16', source: 'Qwen/Qwen3-1.7B' });
  expect(hub.requests).toEqual([]);
  const { catalogue } = await describeLibrary(workspace);
  expect(catalogue.models.flatMap(({ installedAs }) => installedAs ?? [])).toEqual([
    'qwen3-0.6b-q8_0',
    'qwen3-1.7b-f16',
  ]);
  await expect(pull('qwen3-0.6b:q4_k_m')).rejects.toThrow('The Hub refused');
});

test('a header is read again only when the size or the time of its file has changed', async () => {
  const held = inHome('.lmstudio', 'models', 'a', 'b', 'c.gguf');
  const quantAfter = async (bytes, time) => {
    utimesSync(put(held, bytes), time, time);
    return (await found())[0]?.quant;
  };
  const relabelled = await editedGguf(file, { 'general.file_type': 10 });
  expect(await quantAfter(gguf.subarray(0, 5000), 1)).toBe(undefined);
  expect(await quantAfter(gguf, 1)).toBe('q8_0');
  expect(await quantAfter(relabelled, 1)).toBe('q8_0');
  expect(await quantAfter(relabelled, 2)).toBe('q2_k');
});
