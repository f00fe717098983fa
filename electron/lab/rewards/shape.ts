// Checks of a reply's form, which need no reference.
import { describeFailure } from '../errors.ts';
import { parseJson } from '../json.ts';
import { CheckFailure, matching } from './check-failure.ts';
import type { Checker } from './checks.ts';
import { unfenced } from './fences.ts';
import { wordsOf } from './rules.ts';
import type { CheckOf } from './spec.ts';

async function compileSchema({ $schema: draft, ...schema }: NonNullable<CheckOf<'json'>['schema']>) {
  const isOlder = typeof draft === 'string' && draft.includes('draft-0');
  const Ajv = isOlder ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  const ajv = new Ajv({ strictTypes: false, strictTuples: false, ownProperties: true, logger: false });
  (await import('ajv-formats')).default.default(ajv);
  try {
    if (schema.$async) throw new Error('it is asynchronous');
    return ajv.compile(schema);
  } catch (error) {
    const reason = describeFailure(error).replace(/^(?:schema is invalid|strict mode): (?:data\/)?|, data\/.*/g, '');
    throw new CheckFailure(`has a schema that is not valid (${reason.slice(0, 200)}); correct it`);
  }
}

export async function jsonChecker({ schema }: CheckOf<'json'>): Promise<Checker> {
  const fits = schema && (await compileSchema(schema));
  return ({ answer }) => {
    const value = parseJson(unfenced(answer));
    return Number(value !== undefined && (!fits || matching(() => fits(value))));
  };
}

export function formatChecker({ tags = [] }: CheckOf<'format'>): Checker {
  const names = tags.map((tag) => tag.replace(/^<|>$/g, ''));
  if (names.includes('think'))
    throw new CheckFailure('asks for the tag "think", but rewards see only what follows the reasoning; remove it');
  if (new Set(names).size < names.length) throw new CheckFailure('asks for a tag twice; name each once');
  const marks = names.flatMap((name) => [`<${name}>`, `</${name}>`]);
  return ({ answer, attempt: { text, cutOff } }) => {
    const places = marks.map((mark) => (text.indexOf(mark) === text.lastIndexOf(mark) ? text.indexOf(mark) : -1));
    return Number(!cutOff && answer !== '' && places.every((place, index) => place > (places[index - 1] ?? -1)));
  };
}

/** Outside the range it is the ratio to the nearer end, so that two replies that are both too long still differ. */
export function lengthChecker({
  min,
  max,
  part = 'all',
  unit = part === 'all' ? 'tokens' : 'words',
}: CheckOf<'length'>): Checker {
  if (min === undefined && max === undefined) throw new CheckFailure('has no range; give it a min, a max or both');
  const [least, most] = [min ?? 0, max ?? Infinity];
  if (least > most) throw new CheckFailure('has a min above its max; swap them');
  if (unit === 'tokens' && part !== 'all')
    throw new CheckFailure('can count the tokens only of a whole reply; count the words or characters of a part');
  return ({ answer, attempt: { tokens } }) => {
    const length = unit === 'tokens' ? tokens : (unit === 'words' ? wordsOf(answer) : Array.from(answer)).length;
    return length < least ? length / least : length > most ? most / length : 1;
  };
}
