// The text in which facts are hidden.
import { sum } from '../../../native/numbers.ts';
import { pick, type Random } from '../../../native/random.ts';
import { sentencesFrom } from '../documents/memory/planted-rows.ts';

/** Sentences without end, each with the white space that follows it. */
export type Filler = Iterator<string, never>;

const NOISE = [
  'The tide comes in.',
  'The tide goes out.',
  'The wind turns.',
  'The gulls call.',
  'Another day goes by.',
];

export function* noise(): Filler {
  for (;;) for (const sentence of NOISE) yield `${sentence} `;
}

const oneOf = (list: string): readonly string[] => list.trim().split(/\s*\|\s*/);

/** A word in capitals stands for one of that list. */
const PHRASES: Readonly<Record<string, readonly string[]>> = {
  SENTENCE: oneOf(`
    WHEN, WHO DID THING. | WHO DID THING, because FACT. | It is often said that FACT, but WHO VIEW. |
    Although FACT, WHO DID THING WHERE. | WHO, who had worked WHERE for years, VIEW. | WHEN it became clear that FACT. |
    Nobody WHERE doubted that FACT. | What mattered to WHO was THING, and the fact that FACT. |
    WHO DID THING, and WHEN WHO DID THING. | One lesson of all this is that FACT. | If FACT, then perhaps FACT. |
    People WHERE still remember how WHO DID THING. | Asked about THING, WHO said that FACT.`),
  WHO: oneOf(`
    the harbour master | a young surveyor | the town council | an old teacher | the miller's daughter | a travelling doctor |
    the librarian | most of the farmers | a retired judge | the ferry crew | a visiting architect | the baker |
    the editor of the local paper | a group of students | the new owner | her nearest neighbour | the station keeper`),
  DID: oneOf(`
    wrote at length about | argued against | paid for | quietly gave up on | made a careful study of | defended |
    asked for news of | lost interest in | found fault with | drew up a plan for | took charge of | spoke warmly of`),
  THING: oneOf(`
    the repair of the sea wall | a second bridge | the price of grain | the school's new roof | the autumn fair |
    a map of the marshes | the old way of keeping accounts | the road over the hills | a shared workshop |
    the planting of the orchards | the night train | a history of the district | the draining of the lower fields`),
  WHEN: oneOf(`
    in the spring | after the flood | some years later | before the harvest | towards the end of winter | at first |
    during the long drought | on market days | once the railway had come | in the end`),
  WHERE: oneOf(`
    in the upper town | along the coast | at the quarry | near the river | in the capital | on the northern farms |
    behind the market | at the college | in the villages`),
  FACT: oneOf(`
    good work takes longer than anyone expects | the money had run out | small habits outlast great plans |
    the weather could not be trusted | few people read the reports | trade was slowly returning |
    a simple tool is easier to mend | the young were leaving for the cities | patience costs less than haste |
    the records had been badly kept | every shortcut has its price | the soil was better than it looked`),
  VIEW: oneOf(`
    thought otherwise | was never convinced | saw no reason to hurry | preferred to wait and see | had heard it all before |
    wanted better evidence | came to agree | kept an open mind`),
};

const expand = (symbol: string, random: Random): string =>
  pick(PHRASES[symbol] ?? [symbol], random).replace(/[A-Z]{3,}/g, (inner) => expand(inner, random));

const SENTENCES_A_PARAGRAPH = 6;

/** The user's documents if there are any, or else generated prose. */
export function* essay(texts: readonly string[], random: Random): Filler {
  if (texts.length > 0) for (const { text, gap } of sentencesFrom(texts, random)) yield text + gap;
  for (;;) {
    const sentence = expand('SENTENCE', random).replace(/^./, (first) => first.toUpperCase());
    yield sentence + (random() < 1 / SENTENCES_A_PARAGRAPH ? '\n\n' : ' ');
  }
}

/** Gives the first so many items, and the same ones each time. */
export function firstOf(source: Iterator<string, never>): (count: number) => string[] {
  const items: string[] = [];
  return (count) => {
    while (items.length < count) items.push(source.next().value);
    return items.slice(0, count);
  };
}

export interface Needle {
  readonly text: string;
  /** The share of the filler that comes before it. */
  readonly depth: number;
}

/** Each needle goes between two sentences, and takes the white space of the one that it displaces. */
export function withNeedles(sentences: readonly string[], needles: readonly Needle[]): string {
  const total = sum(sentences.map(({ length }) => length));
  const waiting = needles.toSorted((a, b) => a.depth - b.depth);
  const parts: string[] = [];
  let passed = 0;
  for (const sentence of sentences) {
    while (waiting[0] && waiting[0].depth * total <= passed + sentence.length / 2)
      parts.push(`${waiting.shift()?.text}${sentence.endsWith('\n') ? '\n' : ' '}`);
    parts.push(sentence);
    passed += sentence.length;
  }
  return [...parts, waiting.map(({ text }) => text).join(' ')].join('').trimEnd();
}
