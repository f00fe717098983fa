// Texts with known answers, for the benchmark of reading. The facts, the questions and their labels are model-written.
import { execFileSync } from 'node:child_process';

export const FACTS = [
  {
    depth: 0.05,
    fact: "The lighthouse keeper's password is marzipan.",
    question: "What is the lighthouse keeper's password?",
    answer: 'marzipan',
  },
  {
    depth: 0.25,
    fact: 'The annual budget of the observatory is 380,000 euros.',
    question: 'How large is the budget of the observatory?',
    answer: '380,000',
  },
  {
    depth: 0.5,
    fact: 'The night train to Trieste departs from platform eleven.',
    question: 'From which platform does the train to Trieste leave?',
    answer: 'eleven',
  },
  {
    depth: 0.75,
    fact: 'The surgeon stores her automobile in a barn near the airport.',
    question: 'Where does the surgeon store her automobile?',
    reworded: 'Where does the doctor keep her car?',
    answer: 'barn',
  },
  {
    depth: 0.95,
    fact: 'The king gave the golden harp to a shepherd named Tobias Wren.',
    question: 'To whom did the king give the golden harp?',
    answer: 'Tobias Wren',
  },
];

/** From Debian's `bible-kjv`. */
export const bible = () => execFileSync('bible', ['-l100000', 'gen1:1-rev22:21'], { maxBuffer: 1e7, encoding: 'utf8' });

/** Each fact goes at the end of the first verse past its depth. */
export function planted(text, facts) {
  return facts
    .toSorted((a, b) => b.depth - a.depth)
    .reduce((result, { depth, fact }) => {
      const end = text.indexOf('.\n', Math.floor(depth * text.length)) + 1;
      return `${result.slice(0, end)} ${fact}${result.slice(end)}`;
    }, text);
}

const SHIPS =
  `Marigold Petrel Halcyon Corsair Juniper Meridian Osprey Calypso Thistle Valiant Nereid Pelican Aurora Tempest
  Bluebell Cormorant Endeavour Falcon Gannet Heron Isolde Jasmine Kestrel Lapwing Merlin Nightjar Oriole Puffin Quail Raven
  Sapphire Topaz Umber Vesper Willow Xanthe Yarrow Zenith Amber Beryl Coral Dahlia Emerald Fennel Garnet Hazel Indigo Jade
  Kelpie Laurel Myrtle Nettle Opal Primrose Quartz Rowan Sorrel Tansy Ursula Violet`.split(/\s+/);
const PLACES = 'Cape Horn,Lisbon,the Azores,Dover,Bergen,Madeira,Halifax'.split(',');

const SINKINGS = [
  (ship, place) => `The ${ship} sank off ${place} in a gale.`,
  (ship, place) => `The steamer ${ship} went down near ${place} with all hands.`,
  (ship, place) => `After striking a reef at ${place}, the ${ship} sank within an hour.`,
  (ship, place) => `The schooner ${ship} foundered on her way to ${place}.`,
  (ship, place) => `A torpedo sank the ${ship} ten miles from ${place}.`,
];
const NEAR_MISSES = [
  (ship, place) => `The ${ship} was damaged off ${place} in a gale, but reached port.`,
  (ship, place) => `The steamer ${ship} was launched at ${place}.`,
  (ship, place) => `After striking a reef at ${place}, the ${ship} was towed free and did not sink.`,
  (ship, place) => `The schooner ${ship} was sold to a merchant of ${place}.`,
  (ship, place) => `The ${ship} rescued two swimmers ten miles from ${place}.`,
];

/** Thirty ships that sank and thirty that did not, by turns, spread evenly through the text. */
export function shipsIn(text) {
  const facts = SHIPS.map((ship, index) => ({
    depth: (0.98 * index) / SHIPS.length,
    fact: (index % 2 ? NEAR_MISSES : SINKINGS)[(index >> 1) % 5](ship, PLACES[index % PLACES.length]),
  }));
  return {
    text: planted(text, facts),
    question: 'List every ship that sank.',
    items: SHIPS.filter((_, index) => index % 2 === 0),
  };
}

const TERMINATIONS = [
  (days) => `Either party may terminate this Agreement for convenience on ${days} days' written notice.`,
  (days) => `The Customer may end this Agreement at any time, without cause, by giving ${days} days' notice.`,
  (days) => `This Agreement may be terminated without giving a reason upon ${days} days' prior notice in writing.`,
];
const LACKING = [6, 19, 33];

/** All but three may be ended without cause. Every one has clauses on ending for breach, and on other notices. */
export function contracts() {
  const files = Array.from({ length: 40 }, (_, index) => {
    const pick = (...choices) => choices[index % choices.length];
    const days = LACKING.includes(index) ? undefined : pick(30, 45, 60, 90);
    const clauses = [
      `This Agreement is made between ${SHIPS[index]} Supplies Ltd (the Supplier) and the Customer named in the Order.`,
      'The Supplier shall provide the services described in the Order with reasonable skill and care.',
      `The Customer shall pay each invoice within ${pick(14, 28)} days of its date.`,
      `The Supplier may raise its fees once a year on ${pick(20, 25, 35)} days' written notice.`,
      "Each party shall keep the other's confidential information secret for three years.",
      'Either party may terminate this Agreement immediately if the other commits a material breach.',
      days && TERMINATIONS[(index >> 2) % 3](days),
      'On termination the Supplier shall return all property of the Customer.',
      `Neither party's liability shall exceed $${pick(10, 25, 50, 75, 100)},000.`,
      'Notices must be in writing and sent to the address in the Order.',
      `This Agreement is governed by the laws of ${pick('England', 'Ohio', 'Ontario')}.`,
    ].filter(Boolean);
    const text = `Services Agreement\n\n${clauses.map((clause, number) => `${number + 1}. ${clause}`).join('\n\n')}\n`;
    return { name: `contract-${String(index + 1).padStart(2, '0')}.txt`, text, days };
  });
  return { files, question: 'How much notice is needed to terminate the agreement without cause?' };
}
