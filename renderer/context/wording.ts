import type { TestSummary } from '../../electron/api/contract.ts';

export const TASK_CHOICES = [
  ['quick', 'Quick: a pass key, and one key of four'],
  ['passkey', 'Pass key'],
  ['ruler', 'RULER’s eleven tasks'],
  ['all', 'Pass key and RULER'],
] as const;

export const STATUS_WORDS: Readonly<Record<TestSummary['status'], string>> = {
  running: 'Testing',
  stopped: 'Stopped',
  failed: 'Failed',
  completed: 'Complete',
  unreadable: 'Unreadable',
};

/** On other screens `--samples` is another field. */
export const wording = (message: string): string => message.replace('--samples', '“Samples”');
