import type { z } from 'zod';

export const kebabCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export const camelCase = (name: string): string =>
  name
    .replace(/^[A-Z_ -]+$|^[A-Z]/, (capitals) => capitals.toLowerCase())
    .replace(/[-_ ](\w)/g, (_, letter: string) => letter.toUpperCase());

const KINDS: Readonly<Record<string, string>> = { int: 'a whole number', number: 'a number', string: 'text' };

function requirement(issue: z.core.$ZodIssue, value: unknown): string {
  if (value === undefined) return 'is missing';
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'too_big' && issue.origin === 'string') return `must have at most ${issue.maximum} characters`;
  if (issue.code === 'too_big') return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}`;
  if (issue.code !== 'too_small') return `is wrong (${issue.message})`;
  if (issue.origin === 'string' || issue.origin === 'array') return 'must not be empty';
  return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
}

/** Names the first wrong setting of a request as its user wrote it. The issues are Zod's. */
export function describeIssues(issues: readonly unknown[], given: unknown, label: (key: string) => string): string {
  const issue = issues[0] as z.core.$ZodIssue;
  if (issue.code === 'unrecognized_keys')
    return `${label(issue.keys[0] ?? '')} is not a setting; correct or remove it.`;
  const [key] = issue.path;
  if (typeof key !== 'string') return 'The request must be an object of settings.';
  return `${label(key)} ${requirement(issue, (given as Record<string, unknown>)[key])}.`;
}
