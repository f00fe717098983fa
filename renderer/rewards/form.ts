// Between what the builder's fields hold, mistakes and all, and the reward that the service takes.
import type { Check, Reward } from '../../electron/api/contract.ts';
import { SCRIPT_TEMPLATE, type PARTS } from './kinds.ts';

const MOST_TAGS = 8;

/** An emptied number field gives null. */
type Amount = number | null;

/** It has the fields of every kind, so that trying another kind loses nothing. */
export interface CheckForm {
  readonly kind: Check['kind'];
  readonly name: string;
  readonly weight: Amount;
  readonly part: keyof typeof PARTS;
  readonly partPattern: string;
  readonly percent: Amount;
  readonly margin: Amount;
  readonly pattern: string;
  readonly ignoreCase: boolean;
  readonly schema: string;
  readonly tags: string;
  readonly min: Amount;
  readonly max: Amount;
  readonly unit: 'tokens' | 'words' | 'characters';
  readonly cases: string;
  readonly judgeAt: 'library' | 'server';
  readonly model: string;
  readonly server: string;
  readonly criterion: string;
  readonly code: string;
}

/** The whole reward is one, and may hold others, which hold only checks. */
export interface GroupForm {
  readonly kind: 'sum' | 'max';
  readonly weight: Amount;
  readonly of: readonly (CheckForm | GroupForm)[];
}

export type Mistakes = Partial<Record<keyof CheckForm, string>>;

export const checkForm = (kind: Check['kind'], fields: Partial<CheckForm> = {}): CheckForm => ({
  ...{ kind, name: '', weight: null, part: kind === 'number' ? 'last-number' : 'all', partPattern: '' },
  ...{ percent: null, margin: null, pattern: '', ignoreCase: false, schema: '', tags: '', cases: '' },
  ...{ min: null, max: null, unit: 'words', judgeAt: 'library', model: '', server: '', criterion: '' },
  code: SCRIPT_TEMPLATE,
  ...fields,
});

export const groupForm = (kind: GroupForm['kind'], ...of: GroupForm['of']): GroupForm => ({ kind, weight: null, of });

/** A part that the user did not choose follows the kind. */
export const withKind = (form: CheckForm, kind: Check['kind']): CheckForm => ({
  ...form,
  kind,
  part: form.part === checkForm(form.kind).part ? checkForm(kind).part : form.part,
});

export const checksIn = (form: CheckForm | GroupForm): CheckForm[] =>
  'of' in form ? form.of.flatMap(checksIn) : [form];

function patternMistake(pattern: string): string | undefined {
  if (!pattern) return 'Write a regular expression.';
  // As in the service, either mode will do.
  const [unicode, plain] = ['u', ''].map((mode) => {
    try {
      new RegExp(pattern, mode);
      return undefined;
    } catch (error) {
      return String(error).replace(/.*: /s, '').toLowerCase();
    }
  });
  return unicode && plain && `This is no regular expression: ${plain}.`;
}

type Schema = NonNullable<(Check & { kind: 'json' })['schema']>;

function schemaIn(text: string): Schema | undefined {
  try {
    return text.trimStart().startsWith('{') ? (JSON.parse(text) as Schema) : undefined;
  } catch {
    return undefined;
  }
}

const tagsIn = (text: string) => text.match(/[^\s,<>/]+/g) ?? undefined;

const negative = (amount: Amount) => (amount ?? 0) < 0 && 'Write 0 or more.';

function mistakesOfKind(form: CheckForm): Partial<Record<keyof CheckForm, string | false>> {
  const { min, max } = form;
  switch (form.kind) {
    case 'number':
      return { percent: negative(form.percent), margin: negative(form.margin) };
    case 'regex':
      return { pattern: patternMistake(form.pattern) };
    case 'json':
      return { schema: form.schema.trim() && !schemaIn(form.schema) && 'Write one JSON object, or nothing.' };
    case 'format':
      return { tags: (tagsIn(form.tags)?.length ?? 0) > MOST_TAGS && `Name at most ${MOST_TAGS}.` };
    case 'length':
      if (min === null && max === null) return { max: 'Give a least or a most.' };
      return { min: negative(min), max: negative(max) || ((min ?? 0) > (max ?? Infinity) && 'It is below the least.') };
    case 'judge':
      return form.judgeAt === 'library'
        ? { model: !form.model && 'Choose the model that judges.' }
        : {
            server:
              !/^https?:\/\/\S+(?:\s+https?:\/\/\S+)*$/.test(form.server.trim()) &&
              'Write an address that starts with http.',
          };
    case 'script':
      return { code: !form.code.trim() && 'Write a function named reward.' };
    default:
      return {};
  }
}

export function mistakesIn(form: CheckForm): Mistakes {
  const all = { ...mistakesOfKind(form), partPattern: form.part === 'pattern' && patternMistake(form.partPattern) };
  return Object.fromEntries(Object.entries(all).filter(([, mistake]) => mistake));
}

const given = (text: string) => text.trim() || undefined;

function settingsOf(form: CheckForm): Check {
  const { kind } = form;
  switch (kind) {
    case 'number':
      return {
        kind,
        tolerance: form.percent === null ? undefined : form.percent / 100,
        margin: form.margin ?? undefined,
      };
    case 'regex':
      return { kind, pattern: form.pattern, ignoreCase: form.ignoreCase || undefined };
    case 'json':
      return { kind, schema: schemaIn(form.schema) };
    case 'format':
      return { kind, tags: tagsIn(form.tags) };
    case 'length':
      return { kind, min: form.min ?? undefined, max: form.max ?? undefined, unit: form.unit };
    case 'tests':
      return { kind, cases: given(form.cases) };
    case 'judge':
      return {
        kind,
        model: given(form.judgeAt === 'library' ? form.model : form.server),
        criterion: given(form.criterion),
      };
    case 'script':
      return { kind, code: form.code };
    default:
      return { kind };
  }
}

function termOf(form: CheckForm | GroupForm, isWeighed: boolean): object {
  const weight = (isWeighed ? form.weight : null) ?? undefined;
  if ('of' in form) return { kind: form.kind, of: form.of.map((term) => termOf(term, isWeighing(form))), weight };
  const part = form.part === 'pattern' ? { pattern: form.partPattern } : form.part;
  return { ...settingsOf(form), part, weight, name: given(form.name) };
}

/** Whether its terms' weights count, and so are shown. */
export const isWeighing = ({ kind, of }: GroupForm): boolean => kind === 'sum' && of.length > 1;

/** Nothing while a field holds a mistake. */
export function rewardOf(form: GroupForm): Reward | undefined {
  if (checksIn(form).some((check) => Object.keys(mistakesIn(check)).length > 0)) return undefined;
  const [only = form, second] = form.of;
  // Through JSON, which leaves out what is not set.
  return JSON.parse(JSON.stringify(termOf(second ? form : only, false))) as Reward;
}
