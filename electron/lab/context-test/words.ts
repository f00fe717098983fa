// What keys, values and lists are made of.
import { pick, type Random } from '../../../native/random.ts';
import { between } from '../documents/memory/facts.ts';

export const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

export const ADJECTIVES = wordsOf(`
  absent amber ancient angry awkward bitter blunt bold brave brief bright brisk broken bronze busy calm careful cheerful
  chilly clever cloudy clumsy coarse crimson crisp crooked curious damp dizzy drowsy dusty eager early elegant empty
  faint famous fancy feeble fierce flat foggy fragile frozen gentle giant gloomy golden graceful greedy handsome harsh
  heavy hidden hollow honest humble hungry idle jagged jolly keen lazy lively lonely loud loyal lucky mellow merry mighty
  modest muddy narrow nervous nimble noble noisy orange patient plain polite proud purple quick quiet rapid rare restless
  ripe rough royal rusty salty scarlet shallow sharp shiny silent silver sleepy slender smooth solemn sour spare steady
  steep sticky stormy strange sturdy sunny swift tender thirsty tidy timid vague velvet violet weary wicked wooden young
`);

export const NOUNS = wordsOf(`
  acorn anchor anvil apple apron arrow attic badger balloon banana banjo barrel basket beacon beetle bicycle biscuit
  blanket bottle bucket buffalo button cabbage cabin camel camera candle canoe canyon carpet carrot castle cellar chapel
  cherry chimney chisel circus clock coconut comet compass copper cottage cradle crayon cricket crystal curtain cushion
  dagger daisy desert diamond dolphin donkey dragon drawer eagle elbow engine falcon feather fiddle finger flute forest
  fossil fountain furnace garlic ginger giraffe glacier glove goblet guitar hammer helmet heron honey hornet island
  jacket jaguar jungle kettle kitten ladder lagoon lantern lemon leopard lettuce lizard lobster locket magnet mango
  maple marble meadow melon mirror mitten monkey muffin mushroom napkin needle noodle nutmeg ocean olive onion orchid
  ostrich otter oyster paddle palace panda parrot peach peanut pebble pelican pencil penguin pepper piano pickle pigeon
  pillow pirate planet pocket potato pretzel pumpkin puppet puzzle pyramid rabbit radish raven ribbon robot rocket saddle
  salmon sandal sausage scarf shovel skillet sparrow spider spinach sponge spoon squirrel statue sugar sweater temple
  thimble thistle ticket tiger tomato torch tractor trumpet tulip tunnel turnip turtle umbrella valley violin volcano
  wagon wallet walnut walrus weasel whale whistle willow window wizard zebra zipper
`);

const drawn = (letters: string, count: number, random: Random): string =>
  Array.from({ length: count }, () => letters.charAt(Math.floor(random() * letters.length))).join('');

export type Maker = (random: Random) => string;

export const wordPair: Maker = (random) => `${pick(ADJECTIVES, random)}-${pick(NOUNS, random)}`;

export const digits =
  (count: number): Maker =>
  (random) =>
    String(between(10 ** (count - 1), 10 ** count - 1, random));

export const uuid: Maker = (random) =>
  [8, 4, 4, 4, 12].map((count) => drawn('0123456789abcdef', count, random)).join('-');

/** Without vowels, so that no word of a reply spells one by chance. */
export const capitals: Maker = (random) => drawn('BCDFGHJKLMNPQRSTVWXZ', 5, random);

/** Six letters that can be spoken. */
export const inventedWord: Maker = (random) =>
  Array.from({ length: 3 }, () => drawn('bdfghjklmnprstvz', 1, random) + drawn('aeiou', 1, random)).join('');

/** None equals another, or one that is `taken`. */
export function distinct(make: Maker, count: number, random: Random, taken: readonly string[] = []): string[] {
  const made = new Set(taken);
  const before = made.size;
  while (made.size < before + count) made.add(make(random));
  return [...made].slice(before);
}
