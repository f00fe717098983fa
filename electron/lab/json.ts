/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const jsonLine = (row: object): string => `${JSON.stringify(row)}\n`;

export const jsonLines = (rows: readonly object[]): string => rows.map(jsonLine).join('');

/** The same in pieces of about a megabyte, for rows that need not fit in memory. */
export async function* streamedJsonLines(rows: AsyncIterable<object> | Iterable<object>): AsyncGenerator<string> {
  let pending = '';
  for await (const row of rows) {
    pending += jsonLine(row);
    if (pending.length < 2 ** 20) continue;
    yield pending;
    pending = '';
  }
  yield pending;
}

/** On one line, with a space after each comma and colon, as models write it. */
export const spacedJson = (value: unknown): string =>
  JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
