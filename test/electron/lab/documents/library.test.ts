import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createService } from '../../../../electron/api/service.ts';
import { entryFolder, useEntry } from '../../../../electron/lab/documents/asking/reading-cache.ts';
import { loadCorpus, locateCorpus, readSources } from '../../../../electron/lab/documents/library/corpus.ts';
import { DAY, pruned, readLedger } from '../../../../electron/lab/documents/library/ledger.ts';
import { readDocument } from '../../../../electron/lab/documents/library/read-task.ts';
import { textFile } from '../../../../electron/lab/documents/library/text-cache.ts';
import { MAX_FILES, survey } from '../../../../electron/lab/documents/library/walk.ts';
import { JobWorker } from '../../../../electron/lab/jobs/job-worker.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { finished } from '../../../support/service.ts';

let workspace, api, folder, reader;
beforeEach(() => {
  [workspace, folder] = [{ root: scratchFolder() }, scratchFolder()];
  api = createService({ workspace }).api;
  // Starting a worker for each read would take most of the time.
  reader = vi.spyOn(JobWorker.prototype, 'run').mockImplementation((_, input, context) => readDocument(input, context));
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const at = (name) => path.join(folder, name);

function put(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
    utimesSync(at(name), 1e9, 1e9);
  }
}

const locate = (request) => locateCorpus(workspace, request, recordingContext());
const textsOf = async (request) =>
  Object.fromEntries(
    (await loadCorpus(workspace, await locate(request))).documents.map(({ name, text }) => [name, text]),
  );
const namesRead = () => reader.mock.calls.splice(0).map(([, { file }]) => path.basename(file));

const workspaceHolds = (text) =>
  readdirSync(workspace.root, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(path.join(entry.parentPath, entry.name)).includes(text),
  );

test('clutter is passed over, links cannot loop, and what is not read is named', async () => {
  put({
    'a/x.txt': 'one',
    'b/x.txt': 'two',
    '10.txt': 'ten',
    '9.txt': 'nine',
    'talk.mp3': 'a',
    'old.doc': '{\\rtf1',
    '.far.pdf.icloud': 'a',
  });
  put({ '.git/config': 'a', 'node_modules/a.js': 'a', '~$x.docx': 'a', '.DS_Store': 'a' });
  symlinkSync(folder, at('a/loop'), 'junction');
  symlinkSync(path.dirname(folder), at('up'), 'junction');
  symlinkSync(at('b'), at('again'), 'junction');
  const { documents, unreadFiles } = await locate({ files: [folder, at('9.txt')] });
  expect(documents.map(({ name }) => name)).toEqual(['9.txt', '10.txt', 'a/x.txt', 'b/x.txt']);
  expect(unreadFiles.map(({ reason }) => reason.split(';')[0])).toEqual([
    'old.doc is rich text (RTF)',
    'far.pdf is only in the cloud',
    'talk.mp3 is sound or video',
  ]);
});

test('only what is new or changed is read again, even if its size and time are the same', async () => {
  put({ 'a.txt': 'one', 'b.txt': 'two', 'c.txt': 'three', 'bad.txt': '' });
  await api.libraries.create({ name: 'Notes', sources: [folder] });
  const [first] = (await locate({ library: 'notes' })).documents;
  expect(namesRead()).toHaveLength(4);
  rmSync(at('c.txt'));
  put({ 'a.txt': 'uno', 'copy.txt': 'two', 'd.txt': 'four' });
  expect(await textsOf({ library: 'Notes' })).toEqual({
    'a.txt': 'uno',
    'b.txt': 'two',
    'copy.txt': 'two',
    'd.txt': 'four',
  });
  expect(namesRead()).toEqual(['a.txt', 'd.txt']);
  expect((await finished(api.documents.text({ file: first.file, version: first.version }))).text).toBe('one');
});

test('a question can be limited to files of the library, and to no others', async () => {
  put({ 'a/x.txt': 'one', 'b/x.txt': 'two' });
  await api.libraries.create({ name: 'Notes', sources: [folder] });
  expect(await textsOf({ library: 'Notes', files: [at('b')] })).toEqual({ 'b/x.txt': 'two' });
  await expect(locate({ library: 'Notes', files: [scratchFile('y.txt', 'a')] })).rejects.toThrow(
    /y\.txt is not in "Notes"/,
  );
});

test('text that leaves every library leaves the workspace, and the files stay', async () => {
  put({ 'shared.txt': 'alpha', 'own.txt': 'bravo', 'drafts/c.txt': 'charlie' });
  await api.libraries.create({ name: 'One', sources: [folder] });
  await api.libraries.create({ name: 'Two', sources: [at('shared.txt')] });
  await locate({ library: 'One' });
  put({ 'own.txt': 'delta' });
  for (const { name, version } of (await locate({ library: 'One' })).documents) {
    const entry = entryFolder(workspace, 'reads', name.slice(0, 3));
    await using _read = await useEntry(entry, [version]);
    writeFileSync(path.join(entry, 'notebook.jsonl'), readFileSync(textFile(workspace, version)));
  }
  const held = () => ['alpha', 'bravo', 'charlie', 'delta'].filter(workspaceHolds);

  await api.libraries.update({ library: 'One', remove: [at('drafts')] });
  expect((await finished(api.libraries.refresh({ library: 'One' }))).size.files).toBe(2);
  expect(held()).toEqual(['alpha', 'bravo', 'delta']);
  await api.libraries.delete({ library: 'One' });
  expect(held()).toEqual(['alpha']);
  expect(readdirSync(folder)).toHaveLength(3);
  expect((await api.libraries.list()).map(({ name }) => name)).toEqual(['Two']);
});

test('a name is used once, a source must exist, and one that goes away is named', async () => {
  put({ 'a.txt': 'one', 'disk/b.txt': 'two' });
  await api.libraries.create({ name: '../Notes', sources: [at('a.txt'), at('disk')] });
  await expect(api.libraries.create({ name: '../NOTES', sources: [] })).rejects.toThrow(/already a library/);
  await expect(api.libraries.update({ library: '../Notes', add: [at('no')] })).rejects.toThrow(/does not exist/);
  rmSync(at('disk'), { recursive: true });
  expect((await locate({ library: '../Notes' })).unreadFiles).toMatchObject([
    { reason: 'disk does not exist; check the path.' },
  ]);
});

test('reads side by side lose nothing, and a damaged cache mends itself', async () => {
  put({ 'a.txt': 'one', 'b.txt': 'two', 'c.txt': 'three' });
  const [ref] = await Promise.all(
    [
      ['a.txt', 'b.txt'],
      ['b.txt', 'c.txt'],
    ].map((names) => locate({ files: names.map(at) })),
  );
  expect(await readLedger(workspace)).toHaveLength(3);
  truncateSync(textFile(workspace, ref.documents[0].version), 5);
  expect(await textsOf({ files: [at('a.txt')] }).catch(() => textsOf({ files: [at('a.txt')] }))).toEqual({
    'a.txt': 'one',
  });
});

test("texts unused for a month are dropped, but for the latest of a library's file", () => {
  const [mine, other] = [scratchFile('mine.txt', ''), scratchFile('other.txt', '')];
  const entry = (file, version, days) => ({
    file,
    stamp: version,
    used: Date.now() - days * DAY,
    outcome: { version },
  });
  const entries = [
    entry(mine, 'older', 50),
    entry(mine, 'latest', 40),
    entry(other, 'stale', 31),
    entry(other, 'recent', 29),
    entry(at('gone'), 'gone', 40),
  ];
  expect(pruned(entries, (file) => file !== other).map(({ stamp }) => stamp)).toEqual(['recent', 'latest']);
});

test('a file that crashes its reader is named, and the next is read', async () => {
  reader.mockRestore();
  put({ 'a.html': '<p>a', 'b.txt': 'two' });
  const { run } = JobWorker.prototype;
  vi.spyOn(JobWorker.prototype, 'run').mockImplementation(function (task, input, context) {
    vi.stubEnv('NODE_OPTIONS', input.file.endsWith('.html') ? '--import=data:text/javascript,process.exit(134)' : '');
    return run.call(this, task, input, context);
  });
  const { documents, unreadFiles } = await locate({ files: [folder] });
  expect(unreadFiles).toMatchObject([{ reason: expect.stringMatching(/^a\.html crashed its reader/) }]);
  expect(documents).toMatchObject([{ name: 'b.txt' }]);
});

test('a file that hangs its reader is named, and the next is read', async () => {
  put({ 'a.txt': 'one', 'b.txt': 'two' });
  reader.mockImplementationOnce((_, __, { signal }) => {
    vi.advanceTimersByTime(180e3);
    return Promise.reject(signal.reason);
  });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const { files } = await readSources(workspace, { sources: [folder], excluded: [] }, {}, recordingContext()).finally(
    vi.useRealTimers,
  );
  expect(files.map(({ failure }) => failure?.split(';')[0])).toEqual([
    'a.txt kept its reader busy for 3 min',
    undefined,
  ]);
});

test('too many files, too large a file and a placeholder are refused unread', async () => {
  put({ 'huge.pdf': '', 'far.docx': '' });
  truncateSync(at('huge.pdf'), 2e9);
  truncateSync(at('far.docx'), 1e5);
  await expect(locate({ files: [at('huge.pdf')] })).rejects.toThrow(/^huge\.pdf is over the limit of 1\.0 GB/);
  await expect(locate({ files: [at('far.docx')] })).rejects.toThrow(/^far\.docx is only in the cloud/);
  for (let count = 0; count < MAX_FILES; count++) writeFileSync(at(`${count}.txt`), '');
  await expect(survey([folder], () => true, '', recordingContext().signal)).rejects.toThrow(/over 20,000 files/);
});
