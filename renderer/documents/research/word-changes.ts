// What a rewrite kept, added and removed, by the longest common subsequence of words.

export interface Change {
  readonly kind: 'kept' | 'added' | 'removed';
  readonly text: string;
}

/** Beyond so many pairs of words, all counts as rewritten. */
const MOST_PAIRS = 4e6;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** Each with the space before it, so that no space is matched alone. */
function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const { segment } of segmenter.segment(text))
    words.push(words.at(-1)?.trim() === '' ? `${words.pop() ?? ''}${segment}` : segment);
  return words;
}

/** Gives how many words two lists share in order, from a place in each to their ends. */
function sharedFrom(old: readonly string[], now: readonly string[]): (from: number, to: number) => number {
  const width = now.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const shared = (from: number, to: number): number => table[from * width + to] ?? 0;
  for (let from = old.length - 1; from >= 0; from--)
    for (let to = now.length - 1; to >= 0; to--)
      table[from * width + to] =
        old[from] === now[to] ? 1 + shared(from + 1, to + 1) : Math.max(shared(from + 1, to), shared(from, to + 1));
  return shared;
}

export function wordChanges(before: string, after: string): Change[] {
  const [old, now] = [wordsOf(before), wordsOf(after)];
  const shared = old.length * now.length > MOST_PAIRS ? () => 0 : sharedFrom(old, now);
  const changes: Change[] = [];
  function note(kind: Change['kind'], word = ''): void {
    changes.push({ kind, text: changes.at(-1)?.kind === kind ? `${changes.pop()?.text ?? ''}${word}` : word });
  }
  for (let [from, to] = [0, 0]; from < old.length || to < now.length;) {
    if (old[from] === now[to]) {
      note('kept', now[to++]);
      from++;
    } else if (from < old.length && shared(from + 1, to) >= shared(from, to + 1)) note('removed', old[from++]);
    else note('added', now[to++]);
  }
  return changes;
}
