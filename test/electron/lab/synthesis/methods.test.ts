import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { estimateTokens } from '../../../../electron/lab/documents/passages.ts';
import { worthOf } from '../../../../electron/lab/synthesis/methods/mase.ts';
import { factsIn, truthOf } from '../../../support/known-facts.ts';
import { jsonLines, scratchFile } from '../../../support/scratch.ts';
import { scriptedWriter, taskOf } from '../../../support/scripted-writer.ts';
import { drafted, folderOf, knownLab } from './writing.ts';

const { workspace, documents, facts } = knownLab();

/** No model checks an answer, so a wrong one would be kept. */
const UNCHECKED = { skip: ['grounding', 'ambiguity', 'robustness'] };

async function run(options, changes) {
  const { address, requests } = await scriptedWriter(changes);
  return { ...(await drafted(workspace, { model: address, documents, ...UNCHECKED, ...options })), requests };
}

const sourcesOf = (entries) => new Set(entries.flatMap(({ evidence }) => evidence.map(({ source }) => source)));
const kindsOf = (entries) => [...new Set(entries.map(({ kind }) => kind))].sort();

describe('on documents made from known facts', () => {
  test.each(['graph', 'fog', 'easy-to-hard', 'tables'])('every answer of %s is the one true answer', async (method) => {
    const { kept } = await run({ method, count: 60, length: [400], skip: ['grounding', 'robustness'] });
    expect(kept.length).toBeGreaterThanOrEqual(50);
    for (const { question, answer, context, evidence } of kept) {
      expect(truthOf(question, facts), question).toEqual([answer]);
      expect(truthOf(question, factsIn(context)), question).toEqual([answer]);
      expect(estimateTokens(context + question)).toBeLessThanOrEqual(400);
      for (const { file, start, end, quote } of evidence)
        expect(readFileSync(file, 'utf8').slice(start, end)).toBe(quote);
    }
    const [training, heldOut] = ['train', 'held-out'].map((side) => kept.filter(({ split }) => split === side));
    expect(heldOut.length).toBeGreaterThan(4);
    expect([...sourcesOf(heldOut)].filter((source) => sourcesOf(training).has(source))).toEqual([]);
    // Padding too stays on its side.
    const subjectsOf = (rows) => new Set(rows.flatMap(({ context }) => factsIn(context).map(({ subject }) => subject)));
    expect([...subjectsOf(heldOut)].filter((subject) => subjectsOf(training).has(subject))).toEqual([]);
  });

  test('a path spans documents, and is rejected or qualified where a step has two ends', async () => {
    const { entries, kept } = await run({ method: 'graph', count: 80, hops: 4 });
    for (const entry of kept) expect(sourcesOf([entry]).size).toBeGreaterThan(1);
    const ambiguous = entries.filter(({ rejected }) => rejected === 'ambiguous');
    expect(ambiguous.length).toBeGreaterThan(3);
    for (const { question } of ambiguous) expect(truthOf(question, facts).length, question).toBeGreaterThan(1);
    expect(kept.some(({ question }) => /between|a year from|begins with/.test(question))).toBe(true);
    expect(kindsOf(kept)).toEqual(['multi-fact', 'temporal']);
  });

  test('tables asks every kind of question, and shows its query', async () => {
    const { kept } = await run({ method: 'tables', count: 90 });
    expect(kindsOf(kept)).toEqual('change count earliest growth highest latest lowest mean range total'.split(' '));
    for (const { details } of kept) expect(details.sql).toMatch(/^SELECT .* FROM figures WHERE id IN \(\d/);
  });

  test('crawl follows links, counts sections, and rejects what one page settles', async () => {
    const { entries, kept } = await run({ method: 'crawl', count: 70 });
    expect(kindsOf(kept)).toEqual(expect.arrayContaining(['counting', 'multi-hop', 'page']));
    for (const { kind, question, answer, evidence, details } of kept) {
      expect(kind === 'counting' ? ['2'] : truthOf(question, facts), question).toContain(answer);
      expect(details.trail).toMatch(/^\w+ > [\w-]+\.md > /);
      if (kind === 'multi-hop') expect(evidence).toHaveLength(2);
    }
    expect(entries.some(({ rejected }) => rejected === 'one-page')).toBe(true);
  });

  test('the proposer is shown what was solved, and not what the solver disputed', async () => {
    const disputing = { answer: ({ question }) => (/revenue/.test(question) ? 'never' : undefined) };
    const { entries, kept, requests } = await run({ method: 'mase', count: 24 }, disputing);
    const disputed = entries.filter(({ question }) => /revenue/.test(question));
    expect(new Set(disputed.map(({ rejected }) => rejected))).toEqual(new Set(['disputed']));
    const prompts = requests
      .filter(({ body }) => taskOf(body) === 'proposal')
      .map(({ body }) => body.messages.at(-1).content);
    const histories = prompts.flatMap((prompt) => prompt.split('These were solved:').slice(1));
    expect(histories.some((history) => history.includes(kept[0].question))).toBe(true);
    expect(histories.join()).not.toContain('revenue');
  });

  test("SPELL's worked rewards", () => {
    expect([4, 2, 1, 7].map((solved) => worthOf(solved / 8).toFixed(3))).toEqual(['1.000', '0.325', '0.080', '0.080']);
  });

  test('actions writes memory, plans, reasoning, and each step of a run as a choice', async () => {
    const step = (content, result) => [
      { role: 'assistant', content },
      ...(result ? [{ role: 'tool', content: result }] : []),
    ];
    const messages = (question) => [
      { role: 'user', content: question },
      ...step('<think>First the firm.</think><search>Mira Holt</search>', 'Mira Holt founded Ardent Labs.'),
      ...step('<think>Now its town.</think><search>Ardent Labs</search>', 'Ardent Labs is based in Tarvu.'),
      ...step('<think>That is it.</think><answer>Tarvu</answer>'),
    ];
    const rows = [{ messages: messages('Where?') }, { messages: messages('When?'), success: false }];
    const torn = scratchFile('runs.jsonl', `${jsonLines(rows)}\n{"messages": [\n`);
    await expect(run({ method: 'actions', count: 20, runs: torn })).rejects.toThrow(/runs\.jsonl.* line \d/);
    const runs = scratchFile('runs.json', JSON.stringify(rows));
    const { kept, requests } = await run({ method: 'actions', count: 20, runs });
    expect(kindsOf(kept)).toEqual(['decisions', 'memory', 'planning', 'reasoning']);
    const [won, lost] = kept.filter(({ kind }) => kind === 'decisions').map(({ text }) => text);
    expect(requests.filter(({ body }) => taskOf(body) === 'alternative')).toHaveLength(2 * 6);
    expect(won.match(/^Option /gm)).toHaveLength(9);
    const chosen = won
      .split('\nStep ')
      .slice(1)
      .map((text) => new RegExp(`^Option ${/ option (\d)\./.exec(text)[1]}: .*\\((.*)\\)$`, 'm').exec(text)[1]);
    expect(chosen).toEqual(['search: Mira Holt', 'search: Ardent Labs', 'answer: Tarvu']);
    expect([won, lost].map((text) => text.split('\n').at(-1))).toEqual(['The run succeeded.', 'The run failed.']);
  });

  test('a plan that misses the facts and reasoning that ends elsewhere are rejected', async () => {
    const astray = {
      plan: () => ({ steps: ['Look.'], search: 'weather' }),
      reasoning: () => ({ reasoning: 'So.', answer: 'Paris' }),
    };
    const { entries } = await run({ method: 'actions', count: 6 }, astray);
    const verdicts = new Set(entries.map(({ kind, rejected }) => `${kind} ${rejected}`));
    expect(verdicts).toEqual(new Set(['memory undefined', 'planning off-course', 'reasoning disputed']));
  });

  test('the methods share their facts', async () => {
    const { address, requests } = await scriptedWriter();
    for (const method of ['graph', 'tables', 'fog'])
      await drafted(workspace, { model: address, documents, method, count: 15, ...UNCHECKED });
    const read = requests
      .filter(({ body }) => taskOf(body) === 'facts')
      .map(({ body }) => body.messages.at(-1).content);
    expect(read.length).toBeGreaterThan(20);
    expect(new Set(read).size).toBe(read.length);
  });
});

describe('a chain of three documents', () => {
  const CHAIN = {
    'a.txt': 'Mira Holt founded Ardent Labs.',
    'b.txt': 'Ardent Labs bought Kelvo.',
    'c.txt': 'Kelvo is based in Tartu.',
  };
  const fromMira = async (files, changes) => {
    const [{ address: model }, entries] = [await scriptedWriter(changes), []];
    const request = { model, method: 'graph', documents: folderOf(files), holdOut: 0, hops: 2, ...UNCHECKED };
    for (const seed of [0, 1]) entries.push(...(await drafted(workspace, { ...request, seed })).entries);
    return entries.filter(({ evidence }) => evidence.length > 1 && evidence[0].name === 'a.txt');
  };

  test("the writer's wording is taken only if it keeps every clue", async () => {
    const faithful = 'Which firm was bought by the one that Mira Holt founded?';
    const wordings = async (question) =>
      (await fromMira(CHAIN, { wording: () => ({ question }) })).map((entry) => entry.question);
    expect(await wordings(faithful)).toContain(faithful);
    for (const careless of [
      'Which firm was bought?',
      'Which firm was bought in Paris by the one that Mira Holt founded?',
    ])
      expect(await wordings(careless)).toContain('Mira Holt founded X. X bought Y. Who or what is Y?');
  });

  test.each([
    [
      'in other words',
      'Ardent Labs acquired Brix.',
      {
        facts: ({ text }) =>
          /acquired/.test(text)
            ? { facts: [{ subject: 'Ardent Labs', relation: 'acquired', object: 'Brix' }] }
            : undefined,
      },
    ],
    [
      'in the passive',
      'Brix was bought by Ardent Labs.',
      {
        facts: ({ text }) =>
          /Brix/.test(text)
            ? { facts: [{ subject: 'Brix', relation: 'was bought by', object: 'Ardent Labs' }] }
            : undefined,
      },
    ],
    [
      'that the writer missed',
      'Ardent Labs bought Brix.',
      { facts: ({ text }) => (/Brix/.test(text) ? { facts: [] } : undefined) },
    ],
  ])('a second purchase %s makes the question ambiguous', async (_, text, changes) => {
    const purchases = (await fromMira({ ...CHAIN, 'd.txt': text }, changes)).filter(({ answer }) =>
      /Kelvo|Brix/.test(answer),
    );
    expect(purchases.length).toBeGreaterThan(0);
    expect(new Set(purchases.map(({ rejected }) => rejected))).toEqual(new Set(['ambiguous']));
  });
});

test("a document's own tables need no model, in any layout or unit", async () => {
  const files = {
    'a.md': '# Alder\n\n| Year | Revenue (€ million) |\n|---|---|\n| 2023 | 120 |\n| 2024 | 150 |\n',
    'b.md': '# Birch\n\n| | 2023 | 2024 |\n|---|---|---|\n| Revenue | €80m | 88,000,000 euros |\n',
    'c.csv': "Firm,Revenue 2023,Revenue 2024\nO'Cedar); DROP TABLE figures,€120 million,€60 million\n",
    'd.txt': 'Nothing of the kind is said here, in a sentence of some length that has no figure at all.',
  };
  const all = [];
  const { address } = await scriptedWriter();
  for (let seed = 0; seed < 12; seed++)
    all.push(
      ...(
        await drafted(workspace, {
          model: address,
          documents: folderOf(files),
          method: 'tables',
          holdOut: 0,
          seed,
          ...UNCHECKED,
        })
      ).entries,
    );
  const of = (kind, pattern) => all.filter((entry) => entry.kind === kind && pattern.test(entry.question));
  expect(new Set(of('growth', /of (Alder and Birch|Birch and Alder) in/).map(({ answer }) => answer))).toEqual(
    new Set(['19']),
  );
  expect(new Set(of('total', /in 2024/).map(({ answer }) => answer))).toEqual(new Set(['298000000']));
  expect(new Set(of('highest', /in 2023/).map(({ rejected }) => rejected))).toEqual(new Set(['ambiguous']));
});
