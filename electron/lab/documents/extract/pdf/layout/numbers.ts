export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

// A page may hold more runs than a call may have arguments.
export const least = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((best, item) => Math.min(best, of(item)), Infinity);

export const most = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((best, item) => Math.max(best, of(item)), -Infinity);

export const shareOf = <T>(items: readonly T[], test: (item: T, index: number) => boolean): number =>
  items.filter(test).length / (items.length || 1);

/** The size in which most of the text is set. */
export function usualSize(items: readonly { size: number; text: string }[]): number {
  let rest = sum(items.map(({ text }) => text.length)) / 2;
  return items.toSorted((a, b) => a.size - b.size).find(({ text }) => (rest -= text.length) <= 0)?.size ?? 1;
}

/** Cuts a list wherever an item does not go with the group before it. */
export function groupWhile<T>(
  items: readonly T[],
  belongs: (item: T, last: T, group: [T, ...T[]]) => boolean,
): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    if (group && belongs(item, group.at(-1) as T, group)) group.push(item);
    else groups.push([item]);
  }
  return groups;
}
