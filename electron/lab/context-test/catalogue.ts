// The tasks by name: passkey, and the eleven synthetic ones of RULER (arXiv 2404.06654).
import { z } from 'zod';

export const TaskName = z.enum([
  'passkey',
  'niah_single_1',
  'niah_single_2',
  'niah_single_3',
  'niah_multikey_1',
  'niah_multikey_2',
  'niah_multikey_3',
  'niah_multivalue',
  'niah_multiquery',
  'vt',
  'cwe',
  'fwe',
]);
export type TaskName = z.infer<typeof TaskName>;

export interface TaskFacts {
  readonly title: string;
  /** Whether its answer lies in one place. */
  readonly hasDepth: boolean;
}

export const TASK_FACTS: Readonly<Record<TaskName, TaskFacts>> = {
  passkey: { title: 'Pass key', hasDepth: true },
  niah_single_1: { title: 'A number in noise', hasDepth: true },
  niah_single_2: { title: 'A number in prose', hasDepth: true },
  niah_single_3: { title: 'A UUID in prose', hasDepth: true },
  niah_multikey_1: { title: 'One key of four', hasDepth: true },
  niah_multikey_2: { title: 'One key of many', hasDepth: true },
  niah_multikey_3: { title: 'One UUID of many', hasDepth: true },
  niah_multivalue: { title: 'Four values of a key', hasDepth: false },
  niah_multiquery: { title: 'Four keys at once', hasDepth: false },
  vt: { title: 'A chain of variables', hasDepth: false },
  cwe: { title: 'Common words', hasDepth: false },
  fwe: { title: 'Frequent words', hasDepth: false },
};

export const TaskGroup = z.enum(['quick', 'ruler', 'all']);

export const TASK_GROUPS: Readonly<Record<z.infer<typeof TaskGroup>, readonly TaskName[]>> = {
  quick: ['passkey', 'niah_multikey_1'],
  ruler: TaskName.options.filter((task) => task !== 'passkey'),
  all: TaskName.options,
};

/** More than RULER gives some tasks, since a chat model's reply is not begun for it. */
export const answerTokens = (task: TaskName): number => (task === 'passkey' ? 48 : 128);
