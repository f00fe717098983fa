// @vitest-environment-options {"alone": "export"}
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { chooseDestination, publish } from '../../../../electron/lab/export/destination.ts';
import { exportModel } from '../../../../electron/lab/export/export.ts';
import { tunedModel } from '../../../support/exports.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, statfs: vi.fn(real.statfs) };
});
afterEach(() => vi.unstubAllEnvs());

const workspace = { root: scratchFolder() };
const { file, adapterFile } = await tunedModel(await tinyGguf(), { system: 'Be brief.', thinking: 'off' });
const exporting = (request, context = recordingContext()) =>
  exportModel(workspace, { model: `${file}+${adapterFile}`, format: 'gguf', device: 'cpu', ...request }, context);

test.each([
  ['safetensors', 'f32', 'config.json'],
  ['peft', undefined, 'adapter_config.json'],
])('a %s export fills an empty folder, and is loaded again from it and compared', async (format, quant, settings) => {
  const out = scratchFolder();
  const result = await exporting({ format, quant, out });
  expect(result).toMatchObject({ path: out, base: file, format, system: 'Be brief.', thinking: 'off' });
  expect(result.check).toMatchObject({ verdict: 'same', prompts: 'built-in', rows: 8, sameAnswers: 8 });
  const names = readdirSync(out);
  expect(names).toContain(settings);
  expect(names.filter((name) => /^\.|gguf$/.test(name))).toEqual([]);
  expect(result.bytes).toBe(names.reduce((total, name) => total + statSync(path.join(out, name)).size, 0));
});

test('an existing folder takes the export under its default name, once', async () => {
  const out = scratchFolder();
  const place = async (...request) => path.relative(out, (await chooseDestination(...request)).path);
  expect([await place(out, 'a.gguf', false), await place(out, 'a', true)]).toEqual(['a.gguf', '']);
  expect(await place(`${out}/new/`, 'a.gguf', false)).toBe(path.join('new', 'a.gguf'));
  writeFileSync(path.join(out, 'a.gguf'), '');
  expect(await place(out, 'a', true)).toBe('a');
  await expect(place(out, 'a.gguf', false)).rejects.toThrow('a.gguf exists already');
});

test('a file that appears meanwhile is not overwritten', async () => {
  const destination = await chooseDestination(scratchFolder(), 'model.gguf', false);
  writeFileSync(destination.path, 'mine');
  await expect(publish(scratchFile('export', 'new'), destination)).rejects.toThrow('exists already');
  expect(readFileSync(destination.path, 'utf8')).toBe('mine');
});

test('a stopped export leaves nothing, and clears what a killed one left', async () => {
  const [out, controller] = [scratchFolder(), new AbortController()];
  const lock = path.join(out, '.whetstone-export.0.partial', '.lock');
  mkdirSync(lock, { recursive: true });
  writeFileSync(path.join(lock, `${2 ** 30}-0-0`), '');
  const context = {
    signal: controller.signal,
    report: ({ label }) => label === 'Writing the model' && controller.abort(),
  };
  await expect(exporting({ out, quant: 'q4_k_m' }, context)).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(out)).toEqual([]);
});

test('a disk without room is refused before any work', async () => {
  statfs.mockResolvedValueOnce({ bavail: 60, bsize: 1e6 });
  const context = recordingContext();
  await expect(exporting({ out: scratchFolder() }, context)).rejects.toThrow(/needs 70 MB .* has 60 MB free/);
  expect(context.events).toEqual([]);
});

test.each([
  [{ quant: 'q9' }, 'choose one of f32'],
  [{ format: 'safetensors', quant: 'q8_0' }, 'choose one of f16, bf16, f32'],
  [{ format: 'peft', quant: 'q8_0' }, 'leave out --quant'],
  [{ format: 'peft', model: file }, 'has no adapter'],
  [{ install: true }, 'with --format ollama'],
  [{ format: 'ollama', name: 'my model' }, 'cannot name a model'],
])('a request that cannot be met is refused with the remedy (%#)', async (request, message) => {
  await expect(exporting({ out: scratchFolder(), ...request })).rejects.toThrow(message);
});

describe('installing in Ollama', () => {
  async function mockOllama({ models = [], refusal } = {}) {
    const received = { blobs: new Map(), created: [] };
    const server = createServer(async (request, response) => {
      const body = await buffer(request);
      const answer = (status, content) => response.writeHead(status).end(content && JSON.stringify(content));
      if (request.url === '/api/tags') return answer(200, { models: models.map((name) => ({ name })) });
      if (request.method === 'HEAD') return answer(404);
      if (request.url !== '/api/create') return answer(received.blobs.set(path.basename(request.url), body) && 201);
      received.created.push(JSON.parse(body));
      return refusal ? answer(500, { error: refusal }) : answer(200, { status: 'success' });
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close());
    vi.stubEnv('OLLAMA_HOST', `127.0.0.1:${server.address().port}`);
    return { ...received, server };
  }
  const installing = (request) => exporting({ format: 'ollama', install: true, verify: false, ...request });

  test('sends the file and the settings, and keeps no files', async () => {
    const { blobs, created } = await mockOllama();
    const result = await installing();
    expect(result).toMatchObject({ installedAs: 'tiny-tuned', check: undefined });
    const [[digest, bytes]] = blobs;
    expect([digest, bytes.toString('latin1', 0, 4)]).toEqual([
      `sha256:${createHash('sha256').update(bytes).digest('hex')}`,
      'GGUF',
    ]);
    expect(created).toMatchObject([
      {
        model: 'tiny-tuned',
        files: { 'model.gguf': digest },
        system: 'Be brief.',
        template: expect.stringContaining(String.raw`<think>\n\n</think>`),
        parameters: { temperature: 0, repeat_penalty: 1, stop: ['<|im_end|>', '<|im_start|>'] },
      },
    ]);
    expect(readdirSync(workspace.root).filter((name) => name.includes('export'))).toEqual([]);
  });

  test('a refusal is passed on, and the folder is kept', async () => {
    await mockOllama({ refusal: 'no space left' });
    const out = scratchFolder();
    await expect(installing({ out })).rejects.toThrow(/is written, but not installed.*no space left/);
    expect(readdirSync(out).sort()).toEqual(['Modelfile', 'model.gguf']);
  });

  test('a model of that name is not replaced', async () => {
    const { blobs } = await mockOllama({ models: ['tickets:latest'] });
    await expect(installing({ name: 'Tickets' })).rejects.toThrow('has a model named Tickets already');
    expect(blobs.size).toBe(0);
  });

  test('an Ollama that is not running is said to be so', async () => {
    const { server } = await mockOllama();
    await once(server.close(), 'close');
    await expect(installing()).rejects.toThrow(/^Ollama does not answer at http:\/\/127\.0\.0\.1:\d+; start it/);
  });
});

test('a file is replaced when that is asked for, unless the model is made of it', async () => {
  const request = { format: 'lora-gguf', verify: false, overwrite: true };
  const out = scratchFile('old.gguf', 'old');
  await exporting({ ...request, out });
  expect(readFileSync(out)).toEqual(readFileSync(adapterFile));
  await expect(exporting({ ...request, out: file })).rejects.toThrow('is a part of the model');
});
