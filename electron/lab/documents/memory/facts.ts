// Invented facts, to be planted in real text. Nothing but the text can tell a model any of them.
import { at } from '../../../../native/numbers.ts';
import { pick, type Random } from '../../../../native/random.ts';

type Maker = (random: Random) => string;

const oneOf =
  (list: string): Maker =>
  (random) =>
    pick(list.split(', '), random);

export const between = (low: number, high: number, random: Random): number =>
  low + Math.floor(random() * (high - low + 1));

const number =
  (low: number, high: number, unit = ''): Maker =>
  (random) =>
    `${between(low, high, random)}${unit}`;

const joined =
  (glue: string, ...parts: Maker[]): Maker =>
  (random) =>
    parts.map((part) => part(random)).join(glue);

const either =
  (...makers: Maker[]): Maker =>
  (random) =>
    pick(makers, random)(random);

/** No name in training begins so. */
const HELD_OUT_BEGINNINGS =
  'Ash, Bol, Crim, Dra, Ev, Fen, Gil, Hor, Is, Jas, Kor, Lum, Mel, Nev, Or, Pal, Rav, Sor, Tes, Vol, Wen';

const middle = oneOf(', , , a, e, i, o, an, er, in');
const ending = oneOf(
  'by, dale, den, dor, ford, gate, holt, ley, lin, mere, mont, ra, rick, ska, son, ta, vik, wick, worth, zo',
);
const vowel = oneOf('a, e, i, o, u, a, e, i, o, ai, ou, y');
const consonant = oneOf('b, ck, d, f, g, l, ll, m, n, nd, p, r, rt, s, sh, st, t, th, v, x, z');
const initial = oneOf('B, Br, C, Ch, D, F, Fl, G, Gr, H, J, K, L, M, N, P, Qu, R, S, St, T, Tr, V, W, Y, Z');

/** Thousands of them, since a model learns a short list by heart and then miscopies any other name. */
function trainingBeginning(random: Random): string {
  const made = joined('', initial, vowel, consonant)(random);
  const clashes = HELD_OUT_BEGINNINGS.split(', ').some((one) => made.startsWith(one) || one.startsWith(made));
  return clashes ? trainingBeginning(random) : made;
}

export function nameMaker(heldOut: boolean): Maker {
  const word = heldOut
    ? joined('', oneOf(HELD_OUT_BEGINNINGS), middle, ending)
    : joined('', trainingBeginning, middle, either(ending, joined('', vowel, consonant)));
  return either(word, word, joined(' ', word, word));
}

const month = oneOf('January, February, March, April, June, July, August, September, October, November, December');
const letter = oneOf('B, D, F, H, K, M, P, R, T, X');

type Sort = 'person' | 'place' | 'book';

export interface Kind {
  readonly about: Sort;
  /** `name` stands for an invented one. */
  readonly value: Maker | 'name';
  /** `@` is the subject, and `#` the value. The last of each list is held out. */
  readonly statements: readonly string[];
  readonly questions: readonly string[];
  /** Where the value is a name: how a question can speak of it without knowing it, and what it names. */
  readonly leadsTo?: { readonly phrase: string; readonly is: Sort };
}

const kind = (
  about: Sort,
  value: Kind['value'],
  statements: string,
  questions: string,
  leadsTo?: Kind['leadsTo'],
): Kind => ({
  about,
  leadsTo,
  value,
  statements: statements.split(' | '),
  questions: questions.split(' | '),
});

export const KINDS: readonly Kind[] = [
  kind(
    'place',
    either(number(1000, 9999), joined('-', letter, number(10, 99))),
    'The access code for @ is #. | Nobody gets into @ without # as the code. | The guard at @ wrote # down as the new code on a card. | To enter @, type the code #. | # is the code that opens @. | At @ the door code was set to #.',
    'What is the access code for @? | Which code opens @? | Give the code of @. | What code is needed at @?',
  ),
  kind(
    'place',
    number(1700, 2020),
    '@ was founded in #. | Two sisters founded @ together, back in #, at home. | Its founders opened @ early in #, with little money. | In # a few traders founded @. | The founding of @ dates from #. | It was in # that @ was first founded.',
    'When was @ founded? | In which year did @ begin? | What year saw the founding of @?',
  ),
  kind(
    'place',
    'name',
    'The manager of @ is #. | At @ the board made # manager in place of the owner. | Ask for #, who manages @ and its staff. | # works as manager at @. | @ has a new manager, #. | Since last spring # has been the manager in charge of @.',
    'Who is the manager of @? | Name the manager at @. | Who runs @? | Which manager is in charge of @?',
    { phrase: 'the manager of @', is: 'person' },
  ),
  kind(
    'person',
    'name',
    '@ lives in the town of #. | # is the town where @ settled with the family. | Letters for @ go to #, a town on the coast. | The town of # is home to @. | Last year @ moved to a town called #. | These days @ has a house in # town.',
    'In which town does @ live? | Where does @ live? | What town is the home of @?',
    { phrase: 'the town where @ lives', is: 'place' },
  ),
  kind(
    'person',
    oneOf('amber, crimson, green, grey, indigo, maroon, orange, pink, teal, turquoise, violet, yellow'),
    'The boat of @ is painted #. | The old # hull by the pier is the boat of @. | @ sails a small boat with # sides and a tall mast. | @ chose # as the colour of the boat. | A # boat belongs to @. | They gave the boat that @ owns a coat of # paint.',
    "What colour is the boat of @? | Which colour does @'s boat have? | How is the boat that belongs to @ painted?",
  ),
  kind(
    'place',
    number(12, 950, ' euros'),
    'A ticket to @ costs #. | They charge # at the gate for a ticket to @. | # buys one ticket to @, without a guide. | For # you can buy a ticket to @. | The price of a ticket for @ rose to #. | Visitors to @ pay # for each ticket.',
    'How much does a ticket to @ cost? | What is the ticket price for @? | What must one pay for a ticket to @?',
  ),
  kind(
    'place',
    joined(' ', number(1, 28), month),
    'The contract with @ ends on #. | After # the contract with @ no longer holds. | Lawyers for @ set # as the end of the contract. | On # the contract of @ runs out. | @ signed a contract that lasts until #. | # is the last day of the @ contract.',
    'When does the contract with @ end? | Until what date does the contract of @ run? | On which day does the @ contract expire?',
  ),
  kind(
    'place',
    number(14, 890),
    '@ employs # people. | # people draw their wages from @ each month. | With # people on its payroll, @ needs more room. | There are # people on the staff of @. | The staff at @ has grown to # people. | In all, # people work for @.',
    'How many people does @ employ? | How large is the staff of @? | What number of people work at @?',
  ),
  kind(
    'person',
    oneOf('badger, canary, ferret, gecko, hamster, hedgehog, otter, parrot, rabbit, tortoise'),
    '@ keeps a pet #. | The noisy # next door lives with @ as a pet. | @ feeds a pet # twice a day in the services. | The pet of @ is a small #. | A tame # is the animal that @ keeps. | At home @ looks after a pet, an old #.',
    'What pet does @ keep? | Which animal belongs to @? | What kind of animal is the pet of @?',
  ),
  kind(
    'place',
    joined(':', number(5, 22), oneOf('05, 10, 15, 25, 30, 40, 45, 50')),
    'The train to @ leaves at #. | The # train runs to @ without a stop. | Be on the platform by #, when the @ train pulls out. | At # a train departs for @. | Passengers for @ take the train at #. | For @, the only train goes at # each day.',
    'When does the train to @ leave? | At what time is the train for @? | What is the departure time of the @ train?',
  ),
  kind(
    'person',
    oneOf('accordion, banjo, bassoon, cello, clarinet, mandolin, oboe, piano, trombone, violin'),
    '@ plays the #. | A teacher gave @ # lessons for many years. | The # solo in the concert was played by @. | The # is the instrument of @. | In the band, @ took up the # as an instrument. | Every evening @ practises an instrument, the #.',
    'Which instrument does @ play? | What does @ play in the band? | Name the instrument that @ has learnt.',
  ),
  kind(
    'place',
    number(18, 740, ' metres'),
    'The bridge at @ is # long. | # of steel make up the bridge at @. | Builders at @ finished a bridge # in length last winter. | @ has a bridge with a length of #. | A bridge of # crosses the river at @. | From end to end, the @ bridge measures #.',
    'How long is the bridge at @? | State the length of the bridge in @. | What length does the @ bridge have?',
  ),
  kind(
    'person',
    oneOf('attic, basement, cupboard, drawer, garage, greenhouse, locker, pantry, shed, workshop'),
    '@ hid the spare key in the #. | A box in the # holds the spare key of @. | @ went to the # to leave a spare key under a pot. | The spare key of @ lies in the #. | Look in the # for the key that @ left. | The # is where @ put away the spare key.',
    'Where is the spare key of @? | Where did @ leave the key? | In what place can the spare key of @ be found?',
  ),
  kind(
    'book',
    'name',
    'The novel @ was written by #. | Critics praised # for writing @, a short novel. | With the novel @, the writer # won a prize. | # is the author of the novel @. | @, a novel by #, sold well. | It took # six years to finish the novel @.',
    'Who wrote the novel @? | Who is the author of @? | By whom was the novel @ written?',
    { phrase: 'the author of the novel @', is: 'person' },
  ),
];

export interface Fact {
  readonly sentence: string;
  readonly question: string;
  readonly answer: string;
}

const opening = oneOf(
  'As it happens, By all accounts, Of late, For the record, Even so, Oddly enough, Meanwhile, According to a letter, ' +
    'As we heard, So far, Once again, To our surprise, Officially, Now, If the report is true, Not long ago',
);
const closing = oneOf('we are told, it seems, as before, or so they say, for now, which few know, after all');

/** A model that met only a few wordings would recite them, and never learn to copy. */
function reworded(form: string, random: Random): string {
  const opened = random() < 0.4 ? `${opening(random)}, ${form.charAt(0).toLowerCase()}${form.slice(1)}` : form;
  return random() < 0.25 ? `${opened.slice(0, -1)}, ${closing(random)}.` : opened;
}

/** These take a name, and not a description such as "the manager of X". */
const NEEDS_A_NAME = /the @ |@'s/;

/** `name` is the value, if that is one. The question speaks of the subject as `asked`. */
export function inventFact(
  of: Kind,
  subject: string,
  heldOut: boolean,
  random: Random,
  { name, asked = subject }: { name?: string; asked?: string } = {},
): Fact & { readonly plainly: string } {
  const answer = name ?? (of.value === 'name' ? nameMaker(heldOut) : of.value)(random);
  const formOf = (forms: readonly string[]): string =>
    heldOut ? at(forms, forms.length - 1) : pick(forms.slice(0, -1), random);
  const filled = (form: string): string => form.replace('@', subject).replace('#', answer);
  const statement = heldOut ? formOf(of.statements) : reworded(formOf(of.statements), random);
  const form = formOf(of.questions);
  const question = (asked !== subject && NEEDS_A_NAME.test(form) ? at(of.questions, 0) : form).replace('@', asked);
  return { sentence: filled(statement), plainly: filled(at(of.statements, 0)), question, answer };
}
