import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KINDS } from '../../../../../electron/lab/documents/memory/facts.ts';
import { plantedRows, Planting } from '../../../../../electron/lab/documents/memory/planted-rows.ts';
import { readNotes } from '../../../../../electron/lab/documents/memory/protocol.ts';
import { teach } from '../../../../../electron/lab/documents/memory/teacher.ts';
import { estimateTokens } from '../../../../../electron/lab/documents/passages.ts';
import { RULES } from '../../../../../electron/lab/rewards/rules.ts';
import { seededRandom } from '../../../../../native/random.ts';

const licence = readFileSync(new URL('../../../../../LICENSE', import.meta.url), 'utf8');
const rowsOf = (planting, texts = [licence]) => [...plantedRows(texts, Planting.parse({ tokens: 288, ...planting }))];
const sizes = { section: 128, memory: 96 };
const lessonsOf = ({ context: text, ...row }, seed = 0) => teach({ ...row, text, sizes }, seededRandom(seed));
const namesIn = (text) => text.slice(1).match(/\b[A-Z][a-z]+/g) ?? [];

describe('planted rows', () => {
  test('follow from their seed, and have their share of absent facts', () => {
    const rows = rowsOf({ rows: 32 });
    expect(rowsOf({ rows: 8 })).toEqual(rows.slice(0, 8));
    expect(rowsOf({ rows: 8, seed: 1 })).not.toEqual(rows.slice(0, 8));
    expect(rows.filter(({ task }) => task === 'absent').map(({ answer }) => answer)).toEqual(
      Array(8).fill('not found'),
    );
  });

  test('hold their answer and keep to their length, whatever the documents are like', () => {
    const odd = fc.constantFrom(
      licence,
      'a',
      '東京は日本の首都です。'.repeat(40),
      'x'.repeat(9000),
      `${' '.repeat(9000)}Hi.`,
    );
    const texts = fc.array(fc.oneof(odd, fc.lorem({ mode: 'sentences' })), { minLength: 1, maxLength: 3 });
    const property = fc.property(texts, fc.nat(1000), fc.integer({ min: 64, max: 900 }), (given, seed, tokens) => {
      for (const { context, answer, task } of rowsOf({ rows: 4, seed, tokens, own: 0.5 }, given)) {
        expect(estimateTokens(context)).toBeLessThanOrEqual(tokens);
        expect(RULES.contains(context, answer)).toBe(Number(task !== 'absent'));
      }
    });
    fc.assert(property, { numRuns: 25 });
  });

  test('are as long as asked, also from a shorter text', () => {
    expect(estimateTokens(rowsOf({ rows: 1, tokens: 20_000 })[0].context)).toBeGreaterThan(19_800);
  });

  test('that are held out share no name and no wording with those for training', () => {
    const [training, heldOut] = ['training', 'held-out'].map((wording) => rowsOf({ rows: 150, own: 0, wording }));
    const names = (rows) => rows.flatMap(({ question }) => namesIn(question));
    const forms = (rows) => new Set(rows.map(({ question }) => question.replace(/( [A-Z][a-z]+)+/g, ' @')));
    expect(names(heldOut).filter((name) => names(training).includes(name))).toEqual([]);
    expect([...forms(heldOut)].filter((form) => forms(training).has(form))).toEqual([]);
    expect(forms(training).size).toBeGreaterThan(25);
  });

  test('that are held out share no five words in a row with training, but for the name of a thing', () => {
    const lists = KINDS.flatMap(({ statements, questions }) => [statements, questions]);
    const runsIn = (form) => {
      const words = form.toLowerCase().match(/[a-z@#]+/g);
      return words.slice(4).map((_, index) => words.slice(index, index + 5).join(' '));
    };
    const trained = new Set(lists.flatMap((forms) => forms.slice(0, -1).flatMap(runsIn)));
    expect(lists.flatMap((forms) => runsIn(forms.at(-1))).filter((run) => trained.has(run))).toEqual([
      'for a ticket to @',
      'the spare key of @',
    ]);
  });

  test('for training have headings and numbered lines, which held-out ones lack', () => {
    const cluttered = (wording, clutter) =>
      rowsOf({ rows: 40, wording }, ['Gulls wheeled overhead.']).filter(({ context }) => clutter.test(context)).length;
    for (const clutter of [/[A-Z][a-z]+ \d\d?\n\n/, /(?:^|\n|\. )\d\d? (?:The|At|A) /]) {
      expect(cluttered('training', clutter)).toBeGreaterThan(2);
      expect(cluttered('held-out', clutter)).toBe(0);
    }
  });

  test('need some text', () => {
    expect(() => rowsOf({}, [' \n'])).toThrow('hold no text');
  });
});

describe('the teacher', () => {
  test('carries the planted sentence past other sections to the answer, and tells near misses from it', async () => {
    let [carried, refused] = [0, 0];
    for (const [seed, row] of rowsOf({ rows: 80, own: 0, wording: 'training' }).entries()) {
      const calls = (await lessonsOf(row, seed))
        .map(({ messages }) => messages.map(({ content }) => content))
        .filter(([, prompt]) => prompt.includes(row.question));
      const [, lastPrompt, lastReply] = calls.at(-1);
      if (row.task === 'absent') {
        expect(['No', 'not found']).toContain(lastReply);
        refused += Number(lastReply === 'not found');
        continue;
      }
      const kept = readNotes(lastPrompt, {}).memory.split('\n');
      const parts = [row.answer, ...namesIn(row.question)];
      expect(kept.filter((sentence) => parts.every((part) => sentence.includes(part)))).toHaveLength(1);
      for (const sentence of kept) expect(row.context).toContain(sentence);
      expect(lastReply).toBe(row.answer);
      carried += Number(calls.at(-2)[2] === 'No');
    }
    expect(Math.min(carried, refused)).toBeGreaterThan(4);
  });

  test('twins a call with one about another name, which has the opposite reply', async () => {
    const [asked, other] = ['Quilby', 'Marrow'].map((name, index) => `The access code for ${name} is 4${index}.`);
    const filler = 'Gulls wheeled overhead. '.repeat(18);
    const context = `${other} ${filler}\n\n${filler}${asked}`;
    const lessons = await lessonsOf({ question: 'What is the access code for Quilby?', answer: '40', context });
    const about = (fact) =>
      lessons
        .map(({ messages: [, prompt, reply] }) => ({ prompt: prompt.content, reply: reply.content }))
        .filter(({ prompt }) => /<section>.*<\/section>/s.exec(prompt)?.[0].includes(fact))
        .map(({ prompt, reply }) => [/(\w+)[\w ]*\?/.exec(prompt.split('code for ').at(-1))[1], reply.includes(fact)]);
    expect(about(other)).toEqual([
      ['Quilby', false],
      ['Marrow', true],
    ]);
    expect(about(asked)).toEqual([
      ['Quilby', true],
      [expect.not.stringMatching(/Quilby|Marrow/), false],
    ]);
  });

  test('teaches which sentence to copy by asking about each of two in one section', async () => {
    const [asked, other] = ['Quilby', 'Marrow'].map((name, index) => `The access code for ${name} is 4${index}.`);
    const row = { question: 'What is the access code for Quilby?', answer: '40', context: `${other} ${asked}` };
    const copied = (await lessonsOf(row)).map(({ messages: [, prompt, reply] }) => [
      /for (\w+)\?/.exec(prompt.content)?.[1],
      /<memory>(.*)<\/memory>/s.exec(reply.content)?.[1],
    ]);
    expect(copied.filter(([, memory]) => memory)).toEqual([
      ['Quilby', asked],
      ['Marrow', other],
    ]);
  });

  test('copies a section whole where the memory holds two, after what it kept before', async () => {
    const sections = [
      'Gulls wheeled. Quilby came by sea.',
      'Rain fell all day on the quiet town.',
      'The code of Quilby is 4. Tea.',
    ];
    const lesson = { question: 'What is the code of Quilby?', answer: '4', text: sections.join('\n\n') };
    const lastMemory = async (memory) => {
      const calls = await teach({ ...lesson, sizes: { section: 11, memory } }, () => 0.99);
      return readNotes(calls.at(-1).messages[1].content, {}).memory;
    };
    expect(await lastMemory(22)).toBe(`${sections[0]}\n${sections[2]}`);
    expect(await lastMemory(21)).toBe('Quilby came by sea.\nThe code of Quilby is 4.');
  });

  test('never teaches a sentence that shares nothing with the question, even where it slips and keeps one', async () => {
    const row = { question: 'Who came?', answer: 'not found', context: 'Gulls wheeled overhead. '.repeat(900) };
    const calls = await lessonsOf(row);
    expect(new Set(calls.map(({ messages }) => messages[2].content))).toEqual(new Set(['No', 'not found']));
    expect(calls.at(-1).messages[1].content).toContain('Gulls');
  });

  test('finds each item of a list, and of a long sentence keeps the words around the answer', async () => {
    const long = `${'and so on, '.repeat(30)}Bea came too, ${'and so forth, '.repeat(10)}at last.`;
    const context = `Ada came first. ${licence} Then ${long}`;
    const calls = await lessonsOf({ question: 'Who came?', answer: 'Ada and Bea', context });
    expect(calls.at(-1).messages[1].content).toMatch(/Ada came first\..*Bea came too/s);
  });

  test('has no lesson where the text lacks the answer', async () => {
    expect(await lessonsOf({ question: 'Who came?', answer: 'Ada', context: licence })).toBeUndefined();
  });
});
