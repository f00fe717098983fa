import { figure, fileName, percent } from '../shared/format.ts';
import { lab } from '../shared/lab.svelte.ts';

/** The service knows runs by their ids. */
export const withRunNames = (text: string): string =>
  text.replace(/(?<![/\\])\b(run-\d{6}-[\da-f]{6})(?:@(\d+))?/g, (_, run: string, step?: string) =>
    step ? `${lab.titleOf(run)} at step ${step}` : lab.titleOf(run),
  );

export const titleOf = (model: string): string => withRunNames(model.split('+').map(fileName).join(' + '));

/** The user's own reward need not give a share. */
export const writerFor = (scores: readonly number[]): ((score: number) => string) =>
  scores.every((score) => score >= 0 && score <= 1) ? percent : figure;
