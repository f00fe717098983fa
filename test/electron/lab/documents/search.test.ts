import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { textOf } from '../../../../electron/lab/documents/document.ts';
import { plainText } from '../../../../electron/lab/documents/extract/blocks.ts';
import { loadCorpus } from '../../../../electron/lab/documents/library/corpus.ts';
import { readDocument } from '../../../../electron/lab/documents/library/read-task.ts';
import { versionFolder, versionOf } from '../../../../electron/lab/documents/library/text-cache.ts';
import { bm25 } from '../../../../electron/lab/documents/search/bm25.ts';
import { Embedder } from '../../../../electron/lab/documents/search/embedder.ts';
import { fuse } from '../../../../electron/lab/documents/search/fusion.ts';
import { indexCorpus, searcherOf } from '../../../../electron/lab/documents/search/search.ts';
import { buildIndex, titledPassages } from '../../../../electron/lab/documents/search/word-index.ts';
import { importModel } from '../../../../electron/lab/models/install.ts';
import { norm } from '../../../../native/numbers.ts';
import { editedGguf } from '../../../support/gguf-edits.ts';
import { recordingContext, scratchFile, scratchFolder } from '../../../support/scratch.ts';
import { writeTinyBert } from '../../../support/tiny-bert.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const compute = { useGpu: false };

const inMemory = (texts) => ({
  documents: Object.entries(texts).map(([name, text], place) => ({
    ...plainText(text),
    file: name,
    name,
    version: `v${place}`,
  })),
  unreadFiles: [],
});

async function search(corpus, query, workspace = { root: scratchFolder() }, context = recordingContext()) {
  return (await searcherOf(workspace, corpus, compute, context)(query, 5)).map((span) => textOf(corpus, span));
}

async function kept(workspace, name, content) {
  const file = scratchFile(name, content);
  const version = await versionOf(file, undefined, recordingContext().signal);
  await readDocument({ workspace, file, version }, recordingContext());
  const ref = { documents: [{ file, name, version }], unreadFiles: [] };
  return { ref, corpus: await loadCorpus(workspace, ref), folder: versionFolder(workspace, version) };
}

describe('by words', () => {
  const texts = {
    'a.txt': 'The tenant terminated the lease.',
    'b.txt': 'Le résumé de l’employé, Straße 5.',
    'c.txt': '本合同有效期为三年。',
    'd.txt': 'この契約はサーバーの保守を含みます。',
    'e.txt': 'สัญญานี้มีผลบังคับใช้สามปี',
    'f.js': 'const retryLimit = 12,500;',
    'g.txt': '계약은 삼년간 유효합니다',
    'Acme supply.txt': 'It is as it was.',
  };

  test.each([
    ['What about termination?', 'a.txt'],
    ['employe', 'b.txt'],
    ['STRASSE', 'b.txt'],
    ['有效期是多久', 'c.txt'],
    ['ｻｰﾊﾞｰ', 'd.txt'],
    ['บังคับ', 'e.txt'],
    ['retry limits', 'f.js'],
    ['12500', 'f.js'],
    ['계약', 'g.txt'],
    ['acme', 'Acme supply.txt'],
    ['it was', 'Acme supply.txt'],
  ])('%s finds %s alone', async (query, name) => expect(await search(inMemory(texts), query)).toEqual([texts[name]]));

  test('a question that shares only common words finds nothing, and a text in memory leaves no file', async () => {
    const workspace = { root: scratchFolder() };
    expect(await search(inMemory(texts), 'What is the txt of zebras?', workspace)).toEqual([]);
    expect(readdirSync(workspace.root)).toEqual([]);
  });

  test("scores are BM25's, with statistics from all documents", () => {
    const indexes = ['red red fox', 'blue fox', 'green'].map((text) => buildIndex(plainText(text)));
    const [hit, ...others] = bm25(
      indexes,
      indexes.map(() => new Set()),
      ['red'],
    );
    expect(others).toEqual([]);
    expect(hit.score).toBeCloseTo((Math.log(1 + 2.5 / 1.5) * 2 * 2.2) / (2 + 1.2 * (0.25 + (0.75 * 3) / 2)));
  });

  test('a passage is found by the headings above it, and a damaged index is made again', async () => {
    const workspace = { root: scratchFolder() };
    const filler = 'These words are here to fill the section up. '.repeat(3);
    const { corpus, folder } = await kept(
      workspace,
      'a.md',
      `# Warranty\n\n${filler}\n\n## Length\n\nTwo years. ${filler}\n\n# Delivery\n\nTwo weeks.`,
    );
    const first = await search(corpus, 'warranty two', workspace);
    expect(first[0]).toMatch(/^## Length\n\nTwo years\.[^#]*$/);
    truncateSync(
      path.join(
        folder,
        readdirSync(folder).find((name) => name.startsWith('words')),
      ),
      40,
    );
    expect(await search(corpus, 'warranty two', workspace)).toEqual(first);
  });

  test('the passages hold all the text once, wherever the headings are', () => {
    const texts = fc.string({ unit: fc.constantFrom('word ', 'End. ', '\n', '漢', '😀'), size: 'large' });
    fc.assert(
      fc.property(texts, fc.array(fc.nat(2000)), (text, places) => {
        const headings = places
          .map((place) => Math.min(place, text.length))
          .sort((a, b) => a - b)
          .map((start) => ({ start, level: 1, title: '' }));
        const parts = [...titledPassages({ ...plainText(text), headings })].map(({ start, end }) =>
          text.slice(start, end),
        );
        expect(parts.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
      }),
    );
  });
});

describe('by meaning', async () => {
  const workspace = { root: scratchFolder() };
  await importModel(
    workspace,
    writeTinyBert([['car', 'vehicle'], ['dog', 'hound'], ['tree']]),
    undefined,
    recordingContext(),
  );
  const texts = { 'a.txt': 'The vehicle is insured.', 'b.txt': 'A hound barks.', 'c.txt': 'Form X17 applies.' };

  test('passages are found by their meaning and by their words, and those that match in neither way are not', async () => {
    expect((await search(inMemory(texts), 'car X17', workspace)).sort()).toEqual([texts['c.txt'], texts['a.txt']]);
    expect(await search(inMemory(texts), 'tree', workspace)).toEqual([]);
  });

  test('a question does not wait for a long text, and embedding goes on where it was stopped', async () => {
    const sections = Array.from(
      { length: 520 },
      (_, index) => `# Part\n\n${index === 519 ? 'hound' : index === 2 ? 'vehicle' : 'x'} 12345678901234567890`,
    );
    const { corpus, ref } = await kept(workspace, 'long.md', sections.join('\n\n'));
    const asked = async (query) => {
      const context = recordingContext();
      const found = await search(corpus, query, workspace, context);
      return [found.length, context.events.find(({ kind }) => kind === 'notice')?.message.split(' passages')[0]];
    };
    expect(await asked('car')).toEqual([0, '520 of 520']);

    const [stop, embed] = [new AbortController(), Embedder.prototype.embed];
    const spy = vi.spyOn(Embedder.prototype, 'embed').mockImplementation(function (...words) {
      if (spy.mock.calls.length === 10) stop.abort();
      return embed.apply(this, words);
    });
    await expect(indexCorpus({ workspace, ref, compute }, recordingContext(stop.signal))).rejects.toThrow(/abort/);
    expect(await asked('car')).toEqual([1, '510 of 520']);
    const before = spy.mock.calls.length;
    await indexCorpus({ workspace, ref, compute }, recordingContext());
    expect(spy.mock.calls.length - before).toBe(510);
    expect(await asked('dog')).toEqual([1, undefined]);
    spy.mockRestore();
  });

  test('the few passages that are embedded do not push aside the best by words', () => {
    const hit = (passage) => ({ document: 0, passage, score: 1 });
    const fused = fuse([hit(900), hit(800), hit(1)], [hit(2), hit(1)], {
      share: 0.01,
      has: ({ passage }) => passage < 10,
    });
    expect(fused.map(({ passage }) => passage)).toEqual([900, 800, 1, 2]);
  });

  test("Qwen's kind of model gets its instruction before a question, and its end token after any text", async () => {
    const file = scratchFile('model.gguf', await editedGguf(await tinyGguf(), { 'qwen3.pooling_type': 3 }));
    await using embedder = await Embedder.open({ name: 'qwen3-embedding-0.6b-q8_0', path: file }, compute);
    const inputs = vi.spyOn(embedder.context, 'getEmbeddingFor');
    expect(norm(await embedder.embed('query', 'rent'))).toBeCloseTo(1);
    await embedder.embed('passage', 'rent');
    const [query, passage] = inputs.mock.calls.map(([tokens]) => embedder.model.detokenize(tokens, true));
    expect(passage).toBe(`rent${embedder.model.tokens.eosString}`);
    expect(query).toMatch(/^Instruct: .*\nQuery:rent</);
  });

  test('a model that cannot be loaded leaves the search by words, and says so', async () => {
    const [own, context] = [{ root: scratchFolder() }, recordingContext()];
    writeFileSync((await importModel(own, writeTinyBert(), undefined, context)).path, 'broken');
    expect(await search(inMemory(texts), 'hound', own, context)).toEqual([texts['b.txt']]);
    expect(context.events.at(-1).message).toMatch(/^The search went by words alone\. .*gguf/);
  });
});
