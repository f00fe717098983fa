// Keys are read from the environment as a request is sent, so nothing that is stored or passed on can hold one.
import { z } from 'zod';
import { UsageError } from '../errors.ts';

export const KEY_VARIABLES = { common: 'WHETSTONE_API_KEY', byServer: 'WHETSTONE_API_KEYS' };

/** What a header can carry. */
const Key = z.string().regex(/^[ -~]+$/);
const Entry = z.tuple([z.url({ protocol: /^https?$/ }), Key]);

function keysByOrigin(list: string): Map<string, string> {
  const entries = list.split(/[\s,]+/).filter(Boolean);
  return new Map(
    entries.map((text, index) => {
      const entry = Entry.safeParse(/^([^=]*)=(.*)$/.exec(text)?.slice(1)).data;
      if (entry) return [new URL(entry[0]).origin, entry[1]];
      throw new UsageError(
        `Entry ${index + 1} of ${KEY_VARIABLES.byServer} cannot be read; write each as http://host:port=KEY, with commas between them.`,
      );
    }),
  );
}

/** With a list, a server that is not on it gets no key. */
export function keyFor(url: string): string | undefined {
  const [list, common] = [KEY_VARIABLES.byServer, KEY_VARIABLES.common].map((name) => process.env[name]?.trim());
  if (list) return keysByOrigin(list).get(new URL(url).origin);
  if (common && !Key.safeParse(common).success)
    throw new UsageError(`${KEY_VARIABLES.common} holds a line break or a sign that no key has; copy the key again.`);
  return common || undefined;
}

export function howToGiveKey(url: string): string {
  const entry = `${new URL(url).origin}=KEY in ${KEY_VARIABLES.byServer}`;
  return process.env[KEY_VARIABLES.byServer]?.trim()
    ? `put ${entry}`
    : `put a valid key in ${KEY_VARIABLES.common}, or ${entry}`;
}
