// Seeded rows for the runs that show what reinforcement learning does on a real model.
import { seededRandom, shuffled } from '../../dist/native/random.js';

const list = (text) => text.split(', ');
const THINGS = list(
  'spare key, passport, old map, stamp album, tape measure, recipe book, camera, compass, ledger, torch, whistle, ring',
);
const KINDS = list('green, copper, wooden, broken, tall, yellow, leather, dusty, narrow, painted, iron, round');
const PLACES = list(
  'kettle, wardrobe, suitcase, basket, drawer, toolbox, barrel, cupboard, satchel, vase, trunk, bucket',
);
const ASIDES = list(
  'The roof was mended in spring., Rain is expected on Thursday., The stairs creak at night., Nobody has wound the clock., ' +
    'The garden needs weeding., Post arrives before noon., The cellar floods in winter., A cat sleeps on the porch., ' +
    'The chimney was swept last year., Two windows face the river., The gate sticks when it freezes., Apples are stored upstairs.',
);

/** Notes on where things are kept, and a question about one of them. Half are short, and half three times as long. */
export function documentRows(count, seed) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, row) => {
    const size = row % 2 === 0 ? 3 : 9;
    const [things, kinds, places, asides] = [THINGS, KINDS, PLACES, ASIDES].map((all) =>
      shuffled(all, random).slice(0, size),
    );
    const facts = things.map((thing, index) => `The ${thing} is in the ${kinds[index]} ${places[index]}.`);
    const context = shuffled([...facts, ...asides], random).join(' ');
    return { context, question: `Where is the ${things[0]}?`, answer: `${kinds[0]} ${places[0]}` };
  });
}

const SUBJECTS = list(
  'a harbour, a bakery, a forest, a library, a market, a mountain, a farm, a station, a garden, a castle',
);
const WORDS = list('lantern, velvet, thunder, copper, whisper, ladder, honey, marble, feather, compass, ember, ribbon');

/** Free writing that has to hold one given word. */
export const writingRows = () =>
  shuffled(
    SUBJECTS.flatMap((subject) =>
      WORDS.map((word) => ({ prompt: `Describe ${subject} in two sentences. Use the word "${word}".`, answer: word })),
    ),
    seededRandom(1),
  );

/** The same prompts with their answers dealt out anew, which teaches the form of an answer and nothing else. */
export function withShuffledAnswers(rows) {
  const replies = shuffled(
    rows.map(({ messages }) => messages[1]),
    seededRandom(1),
  );
  return rows.map(({ messages: [prompt] }, row) => ({ messages: [prompt, replies[row]] }));
}
