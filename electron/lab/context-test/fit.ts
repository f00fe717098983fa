import { promptOf, type Puzzle } from './puzzles.ts';

/** Counting a million tokens takes seconds, so a prompt this near its room is taken. */
const NEAR_ENOUGH = 0.998;
const FIRST_STEP = 32;

export interface Fitted {
  readonly prompt: string;
  readonly tokens: number;
}

/** The prompt that fills `room` tokens without passing it; or the smallest, if even that is too long. */
export function fitPrompt(puzzle: Puzzle, room: number, countTokens: (prompt: string) => number): Fitted {
  const attempt = (size: number) => {
    const prompt = promptOf(puzzle, size);
    return { size, prompt, tokens: countTokens(prompt) };
  };
  const least = attempt(puzzle.leastSize);
  let fits = least;
  let over: typeof fits | undefined;
  while (fits.tokens < NEAR_ENOUGH * room && (over?.size ?? Infinity) > fits.size + 1) {
    const [from, to] = over ? [fits, over] : [least, fits];
    const tokensEach = (to.tokens - from.tokens) / (to.size - from.size);
    const step = tokensEach > 0 ? Math.floor((room - fits.tokens) / tokensEach) : FIRST_STEP;
    const next = attempt(Math.min(fits.size + Math.max(1, step), (over?.size ?? Infinity) - 1));
    if (next.tokens <= room) fits = next;
    else over = next;
  }
  return { prompt: fits.prompt, tokens: fits.tokens };
}
