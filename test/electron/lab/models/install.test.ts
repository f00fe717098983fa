import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { importModel, pullModel } from '../../../../electron/lab/models/install.ts';
import { describeLibrary, importFromDisk } from '../../../../electron/lab/models/library.ts';
import { removeModel } from '../../../../electron/lab/models/remove.ts';
import { listModels } from '../../../../electron/lab/models/store.ts';
import { encodeAdapter } from '../../../../native/model/adapter-gguf.ts';
import { randomAdapter } from '../../../../native/model/random-model.ts';
import { tinyConfig } from '../../../support/engine.ts';
import { mockHub } from '../../../support/mock-hub.ts';
import { filesOf } from '../../../support/other-programs.ts';
import { bytesOfPieces, recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf, writeTinyFolder } from '../../../support/tiny-models.ts';

const ggufFile = await tinyGguf({ quant: 'q8_0' });
const gguf = readFileSync(ggufFile);
const repositories = {
  'maker/Tiny-GGUF': {
    'Tiny-Q8_0.gguf': gguf,
    'Tiny-Q4_K_M.gguf': Buffer.concat([gguf, Buffer.alloc(32)]),
    'mmproj-Q8_0.gguf': Buffer.alloc(9),
  },
  'Qwen/Qwen3-4B-GGUF': { 'Qwen3-4B-Q8_0.gguf': gguf },
  'maker/Tiny': filesOf(writeTinyFolder({ shards: 2, type: 'bf16' })),
  'maker/Other': filesOf(writeTinyFolder({ settings: { model_type: 'gemma3' } })),
};

let hub, workspace;
beforeEach(async () => {
  [hub, workspace] = [await mockHub(repositories), { root: scratchFolder() }];
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('HF_TOKEN', 'secret');
});
afterEach(() => hub[Symbol.dispose]());

const pull = (name, context = recordingContext()) => pullModel(workspace, name, undefined, context);
const downloads = () => hub.requests.filter(({ file }) => file);

test('a GGUF is found by listing, fetched with the token and with progress, and not fetched again', async () => {
  const context = recordingContext();
  const model = await pull('maker/Tiny-GGUF', context);
  expect([model.name, readFileSync(model.path).equals(gguf)]).toEqual(['tiny-q8_0', true]);
  expect(context.events.at(-1)).toMatchObject({ kind: 'progress', done: gguf.length, total: gguf.length });
  expect(await pull('maker/tiny-gguf:Q8_0')).toEqual(model);
  expect(hub.requests.map(({ file, authorization }) => [file, authorization])).toEqual([
    ['', 'Bearer secret'],
    ['Tiny-Q8_0.gguf', 'Bearer secret'],
  ]);
});

test('a tag picks the quantisation, and a wrong one lists those on offer', async () => {
  expect(await pull('maker/Tiny-GGUF:Q4_K_M')).toMatchObject({ name: 'tiny-q4_k_m', bytes: gguf.length + 32 });
  await expect(pull('maker/Tiny-GGUF:Q2_K')).rejects.toThrow('choose one of q8_0, q4_k_m with --quant');
});

test('sharded safetensors are converted, and the downloads removed', async () => {
  expect(await pull('maker/Tiny')).toMatchObject({ architecture: 'qwen3', quant: 'q8_0', trainable: true });
  expect(readdirSync(path.join(workspace.root, 'downloads'))).toEqual(['.lock']);
});

test.each([{}, { ignoreRange: true }])(
  'a broken download is not a model, and continues from where it stopped (%j)',
  async (later) => {
    hub.faults = { cutAt: 5000 };
    await expect(pull('maker/Tiny-GGUF')).rejects.toThrow('broke off');
    expect(await listModels(workspace)).toEqual([]);
    hub.faults = later;
    expect(readFileSync((await pull('maker/Tiny-GGUF')).path).equals(gguf)).toBe(true);
    expect(downloads().at(-1).range).toBe('bytes=5000-');
  },
);

/** A pull that has 5,000 bytes and waits for more. */
async function stalledPull(name) {
  hub.faults = { stallAt: 5000 };
  const stopper = new AbortController();
  const context = recordingContext(stopper.signal);
  const ended = pull(name, context).catch((error) => error);
  await vi.waitUntil(() => context.events.some(({ done }) => done === 5000), { timeout: 60_000 });
  hub.faults = {};
  return () => (stopper.abort(), ended);
}

const disk = async () => (await describeLibrary(workspace)).disk;

test('a cancelled download shows in the use of the disk, and is continued', async () => {
  const cancel = await stalledPull('maker/Tiny-GGUF');
  expect((await cancel()).name).toBe('AbortError');
  expect(await disk()).toMatchObject({ modelBytes: 0, unfinished: [{ name: 'maker/Tiny-GGUF', bytes: 5000 }] });
  expect(readFileSync((await pull('maker/Tiny-GGUF')).path).equals(gguf)).toBe(true);
  expect(downloads().at(-1).range).toBe('bytes=5000-');
  const { modelBytes, unfinished } = await disk();
  expect([Math.round(modelBytes / gguf.length), unfinished]).toEqual([1, []]);
});

test('an unfinished download is discarded by its name, but not while it goes on', async () => {
  const cancel = await stalledPull('qwen3-4b');
  await expect(removeModel(workspace, 'Qwen/Qwen3-4B-GGUF')).rejects.toThrow('is being downloaded now');
  expect((await disk()).unfinished).toEqual([]);
  await cancel();
  expect(await removeModel(workspace, 'qwen3-4b')).toMatchObject({ removed: 'Qwen/Qwen3-4B-GGUF' });
  expect(readdirSync(path.join(workspace.root, 'downloads'))).toEqual(['.lock']);
  await expect(removeModel(workspace, 'qwen3-4b')).rejects.toThrow('has no model "qwen3-4b"');
});

test('a file with the wrong hash is discarded', async () => {
  hub.faults = { corrupt: true };
  await expect(pull('maker/Tiny-GGUF')).rejects.toThrow('arrived damaged');
  hub.faults = {};
  expect(readFileSync((await pull('maker/Tiny-GGUF')).path).equals(gguf)).toBe(true);
});

test('two pulls at once download once', async () => {
  const [first, second] = await Promise.all([pull('maker/Tiny-GGUF'), pull('maker/Tiny-GGUF')]);
  expect([first.path, downloads().length]).toEqual([second.path, 1]);
});

test('a model too large for the disk, or of another architecture, is refused before its weights are fetched', async () => {
  await expect(pull('maker/Other')).rejects.toThrow('maker/Other has the architecture "gemma3"');
  hub.faults = { entry: { size: 1e15 } };
  await expect(pull('maker/Tiny-GGUF')).rejects.toThrow(/needs .* of disk and .* free/);
  expect(downloads().filter(({ file }) => !file.endsWith('.json'))).toEqual([]);
  expect((await disk()).unfinished).toEqual([]);
});

test("an adapter's base is downloaded as its makers' GGUF, or taken from the workspace in any quantisation", async () => {
  const adapterOf = (repository) => {
    const keys = { 'general.base_model.0.repo_url': `https://huggingface.co/${repository}` };
    return scratchFile('a.gguf', bytesOfPieces(encodeAdapter(randomAdapter(tinyConfig('qwen3'), 2), keys)));
  };
  const baseOf = async (name) => (await importFromDisk(workspace, { path: adapterOf(name) }, recordingContext())).base;
  expect(await baseOf('Qwen/Qwen3-4B')).toBe('qwen3-4b-q8_0');
  await pull('maker/Tiny-GGUF:Q4_K_M');
  expect(await baseOf('maker/Tiny-GGUF')).toBe('tiny-q4_k_m');
});

test('when the Hub refuses Qwen, SmolLM2 is offered', () =>
  expect(pull('qwen3-0.6b')).rejects.toThrow(/^The Hub refused Qwen\/Qwen3-0.6B-GGUF .*models pull smollm2-135m/));

test('with no network, the message says so', async () => {
  hub[Symbol.dispose]();
  await expect(pull('maker/Tiny')).rejects.toThrow('cannot be reached; check the network');
});

test('a GGUF is imported in place, and removing it leaves the file', async () => {
  const model = await importModel(workspace, ggufFile, undefined, recordingContext());
  expect(model).toMatchObject({ path: ggufFile, quant: 'q8_0' });
  expect(await removeModel(workspace, model.name)).toMatchObject({ models: [] });
  expect(existsSync(ggufFile)).toBe(true);
});

test('a folder is converted once, and again under another name when it has changed', async () => {
  const folder = writeTinyFolder();
  const name = async () => (await importModel(workspace, folder, 'f16', recordingContext())).name;
  expect([await name(), await name()]).toEqual(['tiny-qwen3-f16', 'tiny-qwen3-f16']);
  utimesSync(path.join(folder, 'model.safetensors'), 1, 1);
  expect(await name()).toBe('tiny-qwen3-f16-2');
});
