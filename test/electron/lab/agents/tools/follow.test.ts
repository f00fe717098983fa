import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writtenLinks } from '../../../../../electron/lab/agents/tools/browse/links.ts';
import { htmlText } from '../../../../../electron/lab/documents/extract/html.ts';
import { corpusOf, days, failure, toolsOn } from './toolkit.ts';

const corpus = await corpusOf({
  'wiki/home.md': [
    '# Home\n\nSee [the staff](../people/staff%20list.md "All"), [[Prices#Winter|cold rates]], [[prices]] and [the site][s].',
    'Also [rules](#house-rules), [built](prices.html), <a href="/people/">everyone</a>, ![logo](prices.md),',
    '[gone](gone.md), [1](#note-1), [outside](../../people/staff%20list.md) and [abroad](https://example.test/a).',
    `\n[s]: ../site/\n\n${days(60)}\n\n## House rules\n\nNo dogs.\n\n### Cats\n\nCats are fine.`,
  ].join('\n'),
  'wiki/prices.md': `# Prices\n\n${days(60)}\n\n## Winter\n\nFive pounds.`,
  'people/staff list.md': 'Ada runs the desk.',
  'site/index.html': `<h1>Site</h1><p>Read <a href="about.html?from=top#our-history">about <b>us</b></a>.
    <table><tr><th>Who<th>Where<tr><td><a href="../people/staff list.md">Ada</a><td>Leeds</table><a href="about.html">Next</a>`,
  'site/about.html': `<h1>About</h1><p>${days(60)}<h2>Our history</h2><p>Founded in 1990.`,
});

async function walked(start, ...steps) {
  const { open, follow } = await toolsOn(corpus);
  let shown = await open(start);
  for (const step of steps) shown = await follow(step);
  return shown;
}

test.each([
  ['home', ['the staff'], 'Ada runs'],
  ['home', ['"The Staff"'], 'Ada runs'],
  ['home', ['staff'], 'Ada runs'],
  ['home', ['../people/staff%20list.md'], 'Ada runs'],
  ['home', ['[the staff](../people/staff%20list.md)'], 'Ada runs'],
  ['home', ['cold rates'], '## Winter'],
  ['home', ['[[prices]]'], '# Prices'],
  ['home', ['built'], '# Prices'],
  ['home', ['rules'], '## House rules'],
  ['home', ['# cats'], '### Cats'],
  ['home', ['everyone', 'staff list.md'], 'Ada runs'],
  ['home', ['the site', 'about us'], 'Our history'],
  ['index', ['Ada'], 'Ada runs'],
  ['index', ['next'], 'About'],
  ['home', ['the site', 'Ada', 'back', 'Back'], '# Home'],
  ['home # Cats', ['up'], '## House rules'],
  ['home # Cats', ['up', 'up', 'up', 'prices.md'], '# Prices'],
  ['home', ['up', 'up', 'people/', 'staff'], 'Ada runs'],
])('from %s, %j leads to "%s"', async (start, steps, text) => {
  expect((await walked(start, ...steps)).body.slice(0, text.length)).toBe(text);
});

test.each([
  ['home', ['gone'], /leads out of the documents, to "gone.md"/],
  ['home', ['outside'], /leads out of the documents/],
  ['home', ['abroad'], /leads out of the documents/],
  ['home', ['logo'], /No link or heading "logo" in home.md. Follow: "the staff"/],
  ['home', ['back'], /Nothing was open before/],
  ['staff list', ['next'], /This is the end/],
  ['/', ['up'], /Nothing is above/],
])('from %s, %j says why not', async (start, steps, message) => {
  expect(await walked(start, ...steps)).toMatchObject(failure(message));
});

test('what is offered can be followed, and what leads nowhere is not offered', async () => {
  const offers = (await walked('home')).text.split('\nFollow: ')[1].split(', ');
  const links = ['the staff', 'cold rates', 'prices', 'the site', 'rules', 'built', 'everyone'];
  expect(offers.toSorted()).toEqual(
    ['up', ...[...links, '# House rules', '# Cats'].map((words) => `"${words}"`)].sort(),
  );
  for (const offer of offers) expect((await walked('home', offer)).failed).toBeUndefined();
});

test('next goes on where the text ended', async () => {
  const [first, second] = [await walked('prices'), await walked('prices', 'next')];
  expect(second.sources[0].start).toBe(first.sources[0].end + 1);
  expect((await walked('prices', 'part 2')).body).toBe(second.body);
});

test('each run begins at the top folder, whatever another has open', async () => {
  const { open, toolbox } = await toolsOn(corpus);
  await open('home');
  const { text } = await toolbox().follow('wiki', new AbortController().signal);
  expect(text).toMatch(/^\(wiki\/\)\nhome.md\nprices.md/);
});

const links = fc.array(
  fc.record({
    text: fc.stringMatching(/^[A-Z]\w{0,6}( \w{1,6})?$/),
    target: fc.stringMatching(/^[a-z][\w./#-]{0,12}$/),
  }),
);

test('written links are found in every form, each where it stands', () => {
  const forms = [
    ({ text, target }) => `[${text}](${target})`,
    ({ text, target }) => `[${text}](<${target}> "title")`,
    ({ text, target }) => `[[${target}|${text}]]`,
    ({ text, target }) => `<a class="x" href="${target}">${text}</a>`,
  ];
  fc.assert(
    fc.property(
      links,
      fc.constantFrom(...forms),
      fc.constantFrom(' ', ' [x] ', ' ) ( ', '\n[ '),
      (all, form, between) => {
        const text = all.map(form).join(between);
        const found = writtenLinks(text);
        expect(found).toMatchObject(all);
        for (const link of found) expect(text.startsWith(form(link), link.start)).toBe(true);
      },
    ),
  );
});

test("a web page's links are kept, each at its words, and leave its text as it was", () => {
  const between = fc.constantFrom(' and ', '<p>', '<li>', '<br>', '<h2>', '<table><tr><td>', '<td>');
  fc.assert(
    fc.property(links, between, (all, tag) => {
      const page = (name) =>
        all.map(({ text, target }) => `${tag}<${name} href="${target}">${text}</${name}>`).join('');
      const { text, links: found = [] } = htmlText('a.html', page('a'));
      expect(text).toBe(htmlText('a.html', page('span')).text);
      expect(found).toMatchObject(all);
      for (const link of found) expect(text.startsWith(link.text, link.start)).toBe(true);
    }),
  );
});

test('a link around blocks goes by the first, and hidden or empty ones are left out', () => {
  const page =
    '<a href=a><h2>Big<br>news</h2><p>More</p></a><a href=b hidden>No</a><a href=c> </a><a href=d><img alt=Map></a>';
  expect(htmlText('a.html', page).links.map(({ text, target }) => [text, target])).toEqual([
    ['Big news', 'a'],
    ['Map', 'd'],
  ]);
});
