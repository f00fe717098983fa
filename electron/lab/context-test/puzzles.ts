// Each task as a prompt that can be written at any size.
import { at } from '../../../native/numbers.ts';
import { seededRandom, shuffled, type Random } from '../../../native/random.ts';
import { between } from '../documents/memory/facts.ts';
import { TaskName } from './catalogue.ts';
import type { Case } from './grid.ts';
import { essay, firstOf, noise, withNeedles, type Filler, type Needle } from './haystack.ts';
import { ADJECTIVES, capitals, digits, distinct, inventedWord, NOUNS, uuid, wordPair, type Maker } from './words.ts';

export interface Puzzle {
  readonly instruction: string;
  /** With this many sentences or words of filler. A larger size is never shorter. */
  readonly body: (size: number) => string;
  readonly leastSize: number;
  readonly question: string;
  readonly wanted: readonly string[];
}

interface Materials {
  readonly length: number;
  readonly depth: number;
  readonly texts: readonly string[];
  /** Differs for every prompt. */
  readonly random: Random;
  /** The same at every depth, so that prompts begin alike and the engine reads that part once. */
  readonly shared: Random;
}

type Generator = (materials: Materials) => Puzzle;

const PLACES = Array.from({ length: 40 }, (_, index) => index / 39);

/** In the order given, at depths that are drawn without replacement. */
function scattered(texts: readonly string[], random: Random): Needle[] {
  const depths = shuffled(PLACES, random)
    .slice(0, texts.length)
    .sort((a, b) => a - b);
  return texts.map((text, index) => ({ text, depth: at(depths, index) }));
}

function hiding(filler: Filler, needles: readonly Needle[]) {
  const sentences = firstOf(filler);
  return {
    body: (size: number) => withNeedles(sentences(size), needles),
    leastSize: 0,
  };
}

const passkey: Generator = ({ depth, random }) => {
  const key = digits(5)(random);
  return {
    instruction: 'A pass key is hidden in the long text below. Find it and remember it.',
    ...hiding(noise(), [{ text: `The pass key is ${key}. Keep it in mind: ${key} is the pass key.`, depth }]),
    question: 'What is the pass key?',
    wanted: [key],
  };
};

const NUMBER = { noun: 'number', make: digits(7) };
const CODE = { noun: 'code', make: uuid };

const needle = (noun: string, key: string, value: string): string => `The secret ${noun} for ${key} is ${value}.`;

const findThem = (noun: string): string =>
  `Secret ${noun}s are hidden in the text below. Remember them, since a question about them follows.`;

interface Lookup {
  readonly filler: 'noise' | 'essay' | 'needles';
  readonly key?: Maker;
  readonly value?: typeof NUMBER;
  readonly decoys?: number;
}

const oneNeedle =
  ({ filler, key: makeKey = wordPair, value: { noun, make } = NUMBER, decoys = 0 }: Lookup): Generator =>
  ({ depth, texts, random, shared }) => {
    const decoyKeys = distinct(makeKey, decoys, shared);
    const [key, value] = [at(distinct(makeKey, 1, random, decoyKeys), 0), make(random)];
    const others = decoyKeys.map((other) => needle(noun, other, make(shared)));
    function* otherNeedles(): Filler {
      for (;;) {
        const line = needle(noun, makeKey(shared), make(shared));
        if (!line.includes(key) && !line.includes(value)) yield `${line}\n`;
      }
    }
    const sentences = { noise, essay: () => essay(texts, shared), needles: otherNeedles }[filler]();
    return {
      instruction: findThem(noun),
      ...hiding(sentences, [{ text: needle(noun, key, value), depth }, ...scattered(others, shared)]),
      question: `What is the secret ${noun} for ${key}?`,
      wanted: [value],
    };
  };

const fourNeedles =
  (keyCount: 1 | 4): Generator =>
  ({ texts, random }) => {
    const [keys, values] = [distinct(wordPair, keyCount, random), distinct(NUMBER.make, 4, random)];
    const needles = values.map((value, index) => needle(NUMBER.noun, at(keys, index % keyCount), value));
    return {
      instruction: findThem(NUMBER.noun),
      ...hiding(essay(texts, random), scattered(shuffled(needles, random), random)),
      question: `What are all the secret numbers for ${new Intl.ListFormat('en').format(keys)}? Give only the numbers.`,
      wanted: values,
    };
  };

const variableChain: Generator = ({ random }) => {
  const [names, value] = [distinct(capitals, 5, random), digits(5)(random)];
  const steps = names.map((name, index) => `Let ${name} = ${names[index - 1] ?? value}.`);
  return {
    instruction: 'Variables are given values in the text below, some by copying another. Keep track of them.',
    ...hiding(noise(), scattered(steps, random)),
    question: `Which five variables have the value ${value}? Give only their names.`,
    wanted: names,
  };
};

const commonWords: Generator = ({ length, random }) => {
  const [often, seldom] = length < 4096 ? [6, 1] : [30, 3];
  const words = shuffled([...ADJECTIVES, ...NOUNS], random);
  const [wanted, orderSeed] = [words.splice(0, 10), between(0, 2 ** 30, random)];
  function* otherWords(): Iterator<string, never> {
    const used = new Set<string>();
    for (;;) {
      // Invented words have a limit too, so the longest lists join two.
      const word = words.pop() ?? inventedWord(random) + (used.size > 200_000 ? inventedWord(random) : '');
      if (!used.has(word) && !wanted.some((one) => word.includes(one))) yield word;
      used.add(word);
    }
  }
  const others = firstOf(otherWords());
  const repeated = (list: readonly string[], times: number) => list.flatMap((word) => Array<string>(times).fill(word));
  return {
    instruction: 'Below is a numbered list of words. A few of them come up far more often than the others.',
    body: (size) =>
      shuffled([...repeated(wanted, often), ...repeated(others(size), seldom)], seededRandom(orderSeed))
        .map((word, index) => `${index + 1}. ${word}`)
        .join(' '),
    leastSize: 10,
    question: 'Which ten words come up most often in the list? Give only the words.',
    wanted,
  };
};

const ZETA_OF_TWO = Math.PI ** 2 / 6;

const frequentWords: Generator = ({ length, random }) => {
  const words = ['...', ...distinct(inventedWord, Math.floor(length / 50) - 1, random)];
  const orderSeed = between(0, 2 ** 30, random);
  const times = (size: number, rank: number): number => Math.floor(size / rank ** 2 / ZETA_OF_TWO);
  return {
    instruction: 'Below is a text of invented words. Note how often each comes up, and ignore the dots.',
    body: (size) =>
      shuffled(
        words.flatMap((word, index) => Array<string>(times(size, index + 1)).fill(word)),
        seededRandom(orderSeed),
      ).join(' '),
    // Below this, the third word may tie with the fourth.
    leastSize: 60,
    question: 'Which three invented words come up most often in the text? Give only the words.',
    wanted: words.slice(1, 4),
  };
};

const GENERATORS: Readonly<Record<TaskName, Generator>> = {
  passkey,
  niah_single_1: oneNeedle({ filler: 'noise' }),
  niah_single_2: oneNeedle({ filler: 'essay' }),
  niah_single_3: oneNeedle({ filler: 'essay', value: CODE }),
  niah_multikey_1: oneNeedle({ filler: 'essay', decoys: 3 }),
  niah_multikey_2: oneNeedle({ filler: 'needles' }),
  niah_multikey_3: oneNeedle({ filler: 'needles', key: uuid, value: CODE }),
  niah_multivalue: fourNeedles(1),
  niah_multiquery: fourNeedles(4),
  vt: variableChain,
  cwe: commonWords,
  fwe: frequentWords,
};

/** `texts` are the documents that prose is taken from, if any. */
export function puzzleFor({ length, task, depth = 0, sample }: Case, seed: number, texts: readonly string[]): Puzzle {
  const seeds = [seed, TaskName.options.indexOf(task), length, sample];
  const [shared, random] = [seededRandom(...seeds), seededRandom(...seeds, Math.round(depth * 1e4))];
  return GENERATORS[task]({ length, depth, texts, random, shared });
}

export const promptOf = ({ instruction, body, question }: Puzzle, size: number): string =>
  `${instruction}\n\n${body(size)}\n\n${question}`;

/** As RULER scores: the share of the wanted strings that the reply holds, in any case. */
export const scoreReply = (reply: string, wanted: readonly string[]): number =>
  wanted.filter((one) => reply.toLowerCase().includes(one.toLowerCase())).length / wanted.length;
