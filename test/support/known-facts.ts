// Documents made from known facts, and a solver of questions about them that shares no code with the product.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { seededRandom, shuffled } from '../../native/random.ts';

const list = (text) => text.split(' ');
const FIRST = list('Mira Anton Livia Pavel Noor Edda Ruben Sanna Osric Thea Idris Wanda Bruno Greta Kasim');
const LAST = list('Holt Brandt Quill Marsh Ferro Lindt Okoro Vance Dray Sutter Yilmaz Crane Abara Nyberg Tesch');
const FIRMS = list('Ardent Kelvo Brixa Dornet Elmira Fovea Galdor Hexley Istra Jorvik Lumeo Moravo Nexum Oriva Pelago');
const TRADES = list('Labs Works Foods');
const TOWNS = list('Tarvu Selmo Vindra Korsby Ulmet Rasno Bellik Dovra Anselm Wexby');
const RIVERS = list('Ombra Tessel Yarn Isk Corve Nadda Pirn Glen Ruva Evel');
const REGIONS = list('central east north south west');

export const RELATIONS = [
  ...['was born in', 'studied in', 'founded', 'bought', 'is based in', 'employs', 'had revenue of', 'lies on'],
  'has a population of',
];

const sentence = ({ subject, relation, object, year }) =>
  `${subject} ${relation} ${object}${year ? ` in ${year}` : ''}.`;

/** Five regions, each with three firms, their founders and two towns. The first firm of each bought both others. */
export function knownWorld(seed = 1) {
  const random = seededRandom(seed);
  const [years, sizes] = [1950, 21].map((from) =>
    shuffled(
      Array.from({ length: 45 }, (_, n) => from + n),
      random,
    ),
  );
  const figure = () => 40 + Math.floor(random() * 160);
  const pages = REGIONS.flatMap((region, r) => {
    const firmAt = (n) => `${FIRMS[3 * r + n]} ${TRADES[n]}`;
    const townAt = (n) => TOWNS[2 * r + (n % 2)];
    const page = (subject, sections) => ({
      file: `${region}/${subject.toLowerCase().replace(' ', '-')}.md`,
      subject,
      sections: Object.entries(sections).map(([title, rows]) => ({
        title,
        facts: rows.map(([relation, object, year]) => ({ subject, relation, object: String(object), year })),
      })),
    });
    return [
      ...[0, 1, 2].flatMap((n) => [
        page(`${FIRST[3 * r + n]} ${LAST[3 * r + n]}`, {
          Life: [
            ['was born in', years[3 * r + n]],
            ['studied in', townAt(n + 1)],
            ['founded', firmAt(n)],
          ],
        }),
        page(firmAt(n), {
          Profile: [
            ['is based in', townAt(n)],
            ['employs', `${sizes[3 * r + n]} people`],
            ...(n === 0
              ? [
                  ['bought', firmAt(1)],
                  ['bought', firmAt(2)],
                ]
              : []),
          ],
          Results: [2023, 2024].map((year) => ['had revenue of', `${figure()} euros`, year]),
        }),
      ]),
      ...[0, 1].map((n) =>
        page(townAt(n), {
          Geography: [
            ['lies on', RIVERS[2 * r + n]],
            ['has a population of', 100 * figure()],
          ],
        }),
      ),
    ];
  });
  return { pages, facts: pages.flatMap(({ sections }) => sections.flatMap(({ facts }) => facts)) };
}

/** Writes one Markdown file for each person, firm and town, and gives all the facts. */
export function writeKnownCorpus(folder, seed = 1) {
  const { pages, facts } = knownWorld(seed);
  for (const { file, subject, sections } of pages) {
    const text = sections.map(({ title, facts: own }) => `## ${title}\n\n${own.map(sentence).join(' ')}\n`);
    const founded = sections[0].facts.find(({ relation }) => relation === 'founded')?.object;
    const link = founded ? `See also [the firm](${founded.toLowerCase().replace(' ', '-')}.md).\n` : '';
    mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    writeFileSync(path.join(folder, file), [`# ${subject}\n`, ...text, link].join('\n'));
  }
  return facts;
}

const STATEMENT = new RegExp(`^(.+?) (${RELATIONS.join('|')}) (.+?)(?: in (20\\d\\d))?$`);

function readStatement(text) {
  const [, subject, relation, object, year] = STATEMENT.exec(text.trim()) ?? [];
  return subject ? [{ subject, relation, object, year: year && Number(year) }] : [];
}

export const factsIn = (text) => text.split(/\.(?:\s|$)|\n/).flatMap(readStatement);

function fits(term, name, guess) {
  if (/^[Q-Z]$/.test(term)) return (guess[term] ??= name) === name;
  const [, low, high] = /^(?:a year from|between) ([\d,]+) (?:to|and) ([\d,]+)/.exec(term) ?? [];
  const amount = (text) => parseFloat(text.replaceAll(',', ''));
  if (low) return amount(name) >= amount(low) && amount(name) <= amount(high);
  return /^one whose name begins with/i.test(term) ? name[0] === term.at(-1) : term === name;
}

function guesses([clue, ...others], facts, guess = {}) {
  if (!clue) return [guess];
  return facts.flatMap((fact) => {
    const next = { ...guess };
    const isIt = fact.relation === clue.relation && fact.year === clue.year;
    return isIt && fits(clue.subject, fact.subject, next) && fits(clue.object, fact.object, next)
      ? guesses(others, facts, next)
      : [];
  });
}

function computed(relation, about, asked, facts) {
  const rows = facts.filter(
    (fact) => fact.relation === relation && about.includes(fact.subject) && about.includes(fact.year ?? ''),
  );
  const valuesIn = (year) =>
    rows.filter((row) => !year || row.year === Number(year)).map(({ object }) => parseFloat(object));
  const total = (values) => values.reduce((all, value) => all + value, 0);
  const tenths = (value) => Math.sign(value) * (Math.round(Math.abs(10 * value) + 1e-9) / 10);
  const [values, [, from, to] = []] = [valuesIn(), /from (\d+) to (\d+)/.exec(asked) ?? undefined];
  const [least, most, change] = [Math.min(...values), Math.max(...values), total(valuesIn(to)) - total(valuesIn(from))];
  if (from) return [/percentage/.test(asked) ? tenths((100 * change) / total(valuesIn(from))) : change];
  if (/^Whose/.test(asked)) {
    const bound = /highest|latest/.test(asked) ? most : least;
    return rows.filter((_, index) => values[index] === bound).map(({ subject }) => subject);
  }
  if (/above/.test(asked)) return [values.filter((value) => value > Number(/above (\d+)/.exec(asked)[1])).length];
  return [
    /total/.test(asked) ? total(values) : /mean/.test(asked) ? tenths(total(values) / values.length) : most - least,
  ];
}

/** A question that the stand-in writer asks. */
export const askingFor = ({ subject, relation, year }) => `${subject} ${relation} what${year ? ` in ${year}` : ''}?`;

/** Takes the descriptions out of a question again, the innermost first. */
function withNames(question, facts) {
  for (const { subject, relation, object, year } of facts)
    for (const [name, clause] of [
      [subject, `${relation} ${object}`],
      [object, `${subject} ${relation}`],
    ]) {
      const plainer = question.replace(
        new RegExp(`the one that ${clause}${year ? ` in ${year}` : ''}(?= )`, 'i'),
        name,
      );
      if (plainer !== question) return withNames(plainer, facts);
    }
  return question;
}

/** Every answer that these facts allow. */
export function truthOf(question, facts) {
  const table = /^Take the figure for "(.+?)"(.+?)\. (.+)$/.exec(question);
  if (table) return computed(table[1], table[2], table[3], facts).map(String);
  const [, clues, unknown] = /^(.+\. )[^.]+ is ([Q-Z])\?$/.exec(question) ?? [];
  const statements = factsIn(clues ?? withNames(question, facts).replace(/ what( in \d+)?\?$/, ' Z$1'));
  return statements.length > 0 ? [...new Set(guesses(statements, facts).map((guess) => guess[unknown ?? 'Z']))] : [];
}
