// From settings as a recipe writes them to a command's request.
import { isRecord } from '../../datasets/raw-rows.ts';
import { camelCase, describeIssues, kebabCase } from '../../settings.ts';
import { KINDS } from './kinds/kinds.ts';
import type { KindName } from './request.ts';
import { Fault, trailOf, type Settings } from './source.ts';

/** Settings that hold another command's. A merge's `config` keeps mergekit's names. */
const NESTED = ['difficulty', 'unlessSignal', 'sets'];

/** These are lists, of which the command line lets one item stand for all. */
const LISTS = ['documents', 'exclude', 'without', 'length', 'tokens', 'tasks', 'tools', 'skip', 'answerColumns'];

/** And of those, these it lets be written with commas. */
const WITH_COMMAS = ['length', 'tokens', 'tasks', 'tools', 'skip'];

const itemsOf = (text: string): unknown[] => text.split(',').map((item) => Number(item) || item.trim());

function criterionOf(written: unknown): [string, string] {
  const [, name, statement] = (typeof written === 'string' && /^([^:]+):(.+)$/s.exec(written)) || [];
  if (!name || !statement) throw new Fault(['criterion'], 'Write it in quotes, as "name: what must be true".');
  return [name.trim(), statement.trim()];
}

export function inRequestForm(written: Settings, lists: readonly string[] = []): Settings {
  const nested = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(nested) : isRecord(value) ? inRequestForm(value) : value;
  return Object.fromEntries(
    Object.entries(written).map(([name, value]) => {
      const key = camelCase(name);
      if (/^no[A-Z]/.test(key) && typeof value === 'boolean') return [camelCase(key.slice(2)), !value];
      if (key === 'criterion') return ['criteria', Object.fromEntries([value].flat().map(criterionOf))];
      if (WITH_COMMAS.includes(key) && typeof value === 'string') return [key, itemsOf(value)];
      if (NESTED.includes(key)) return [key, nested(value)];
      return [key, LISTS.includes(key) || lists.includes(key) ? [value].flat() : value];
    }),
  );
}

export function requestOf(kind: KindName, settings: Settings): unknown {
  const { data, error } = KINDS[kind].schema.safeParse(settings);
  if (!error) return data;
  const message = describeIssues(error.issues, settings, (key) => `"${kebabCase(key)}"`);
  throw new Fault(
    trailOf(error),
    message.replace(/ is missing\.$/, ' is missing; add it, or give the input that it names.'),
  );
}
