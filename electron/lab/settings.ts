import type { z } from 'zod';

export const kebabCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export const camelCase = (name: string): string =>
  name
    .replace(/^[A-Z_ -]+$|^[A-Z]/, (capitals) => capitals.toLowerCase())
    .replace(/[-_ ](\w)/g, (_, letter: string) => letter.toUpperCase());

const KINDS: Readonly<Record<string, string>> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  record: 'an object',
  object: 'an object',
};

function requirement(issue: z.core.$ZodIssue, value: unknown): string {
  if (value === undefined) return 'is missing';
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'too_big' && issue.origin === 'string') return `must have at most ${issue.maximum} characters`;
  if (issue.code === 'too_big' && issue.origin === 'array') return `must have at most ${issue.maximum} items`;
  if (issue.code === 'too_big') return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}`;
  if (issue.code !== 'too_small') return `is wrong (${issue.message})`;
  if (issue.origin === 'string' || issue.origin === 'array') return 'must not be empty';
  return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
}

type Issue = z.core.$ZodIssue;

/** How far a value got with one form of a union. Having another `kind` is hardly a start. */
const progressOf = ({ code, path }: Issue): number =>
  path.length +
  (code === 'unrecognized_keys' ? 1 : path.at(-1) === 'kind' ? -0.5 : code.match(/^invalid_(type|value)$/) ? 0 : 0.25);

/** Of a union's forms, the fault in the one that was most likely meant. A union may also have its own advice. */
export function likeliestFault(issue: Issue): Issue {
  if (issue.code !== 'invalid_union') return issue;
  if ('options' in issue && issue.options) return { ...issue, code: 'invalid_value', values: issue.options };
  if (issue.message !== 'Invalid input') return issue;
  const faults = issue.errors.flatMap((issues) => issues.slice(0, 1)).map(likeliestFault);
  const furthest = Math.max(...faults.map(progressOf));
  const likeliest = faults.filter((fault) => progressOf(fault) === furthest);
  const [first = issue] = likeliest;
  const values = likeliest.flatMap((fault) => (fault.code === 'invalid_value' ? fault.values : []));
  return { ...first, ...(first.code === 'invalid_value' && { values }), path: [...issue.path, ...first.path] };
}

/** Names the first wrong setting of a request as its user wrote it. The issues are Zod's. */
export function describeIssues(issues: readonly unknown[], given: unknown, label: (key: string) => string): string {
  const issue = likeliestFault(issues[0] as Issue);
  const isUnknown = issue.code === 'unrecognized_keys';
  const [key, ...within] = [...issue.path, ...(isUnknown ? issue.keys.slice(0, 1) : [])];
  if (typeof key !== 'string') return 'The request must be an object of settings.';
  const steps = within.map((step) => (typeof step === 'number' ? `item ${step + 1}` : String(step)));
  const where = label(key) + (steps.length > 0 ? ` (${steps.join(' > ')})` : '');
  if (isUnknown) return `${where} is not a setting; correct or remove it.`;
  const value = issue.path.reduce((outer, step) => (outer as Record<PropertyKey, unknown> | undefined)?.[step], given);
  return `${where} ${requirement(issue, value)}.`;
}
