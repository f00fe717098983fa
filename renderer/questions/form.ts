// From the fields of the setup to a request, and from a request to its command line.
import type { Api, InputOf, SynthMethod } from '../../electron/api/contract.ts';
import { hasHops } from './methods.ts';

export type SetRequest = InputOf<Api['questions']['synth']>;
export type ModelCheck = NonNullable<SetRequest['skip']>[number];

export type NumberField = 'count' | 'holdOut' | 'hops' | 'tries' | 'minSolved' | 'maxSolved' | 'seed' | 'maxMinutes';

export interface SetForm {
  /** Each is empty until the user chooses one. */
  writer: string;
  checker: string;
  judge: string;
  method: SynthMethod;
  /** An emptied field is null. */
  numbers: Partial<Record<NumberField, number | null>>;
  lengths: string;
  checks: Record<ModelCheck, boolean>;
  criteria: { name: string; text: string }[];
  exclude: string[];
  runs: string;
}

export const blankForm = (): SetForm => ({
  writer: '',
  checker: '',
  judge: '',
  method: 'simple',
  numbers: { count: 100 },
  lengths: '',
  checks: { grounding: true, ambiguity: true, robustness: true },
  criteria: [],
  exclude: [],
  runs: '',
});

/** Rows of plain text have no context to pad, and no answer to try for. */
export function applies(field: NumberField | 'lengths', { method, checks }: SetForm): boolean {
  if (field === 'hops') return hasHops(method);
  if (field === 'tries' || field === 'minSolved' || field === 'maxSolved')
    return method !== 'actions' && checks.robustness;
  return field !== 'lengths' || method !== 'actions';
}

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

function lengthOf(word: string): number {
  const [, digits, thousands] = /^(\d+)(k?)$/i.exec(word) ?? [];
  return Number(digits) * (thousands ? 1024 : 1);
}

/** Or what the user must mend first. A field that is hidden is not sent. */
export function requestOf(form: SetForm, library: string, model: string): SetRequest | string {
  const lengths = applies('lengths', form) ? (form.lengths.match(/[^\s,]+/g) ?? []).map(lengthOf) : [];
  if (lengths.some(Number.isNaN)) return '“Pad to” cannot be read; write lengths in tokens, as in 2k, 8k.';
  const criteria = form.criteria
    .map(({ name, text }) => [name.trim(), text.trim()] as const)
    .filter(([name, text]) => name || text);
  if (criteria.some(([name, text]) => !name || !text)) return 'A criterion needs a name and a text; fill in both.';
  if (new Map(criteria).size < criteria.length) return 'Two criteria have one name; rename one of them.';
  const numbers = Object.entries(form.numbers).filter(
    ([field, value]) => value !== null && applies(field as NumberField, form),
  );
  return {
    model,
    library,
    method: form.method,
    ...(Object.fromEntries(numbers) as Partial<Record<NumberField, number>>),
    length: unlessEmpty(lengths),
    checker: form.checker || undefined,
    skip: unlessEmpty((Object.keys(form.checks) as ModelCheck[]).filter((check) => !form.checks[check])),
    ...(criteria.length > 0 && { criteria: Object.fromEntries(criteria), judge: form.judge || undefined }),
    exclude: unlessEmpty([...form.exclude]),
    runs: (form.method === 'actions' && form.runs) || undefined,
  };
}

/** What follows `whetstone`. */
export function wordsOf({ criteria = {}, exclude, ...settings }: SetRequest): string[] {
  const options = Object.entries<(typeof settings)[keyof typeof settings]>(settings).flatMap(([key, value]) =>
    value === undefined ? [] : [`--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`, String(value)],
  );
  return [
    'synth',
    ...options,
    ...Object.entries(criteria).flatMap(([name, text]) => ['--criterion', `${name}: ${text}`]),
    ...(exclude ? ['--exclude', ...exclude] : []),
  ];
}
