// A MODEL that lies on servers, as a user writes it.
import { z } from 'zod';
import { UsageError } from '../errors.ts';
import type { Habits } from './habits.ts';
import { KEY_VARIABLES } from './server-keys.ts';

const Settings = z.strictObject({
  /** Requests at once. */
  limit: z.coerce.number().int().min(1).max(1024).optional(),
  /** Seconds that it may be silent for. Node's fetch waits no longer than this. */
  timeout: z.coerce.number().positive().max(300).optional(),
});

export interface Address extends z.infer<typeof Settings> {
  /** What comes before /chat/completions. */
  readonly url: string;
}

/** One model, on one or more servers that speak OpenAI's protocol. */
export interface Server {
  readonly name: string;
  /** The address by which stored work knows the model. It need no longer be among those that are asked. */
  readonly url: string;
  readonly addresses: readonly Address[];
  /** A server with a single model needs none. */
  readonly model?: string;
  readonly habits: Habits;
}

export const ADDRESS_FORM = 'http://host:port/v1#model-name';

export const isServerAddress = (text: string): boolean => /^https?:\/\//i.test(text);

/** No message quotes the text, which may hold a secret by mistake. */
function parseAddress(text: string, which: string): Address {
  if (!URL.canParse(text) || /[\s,;]|:\/\/.*:\/\//.test(text))
    throw new UsageError(
      `${which} cannot be read; write it as ${ADDRESS_FORM}, or several as http://one:8000/v1,http://two:8000/v1#model-name.`,
    );
  const { origin, pathname, username, password, searchParams } = new URL(text);
  // Recipes and conversations store the address.
  if (username || password || [...searchParams.keys()].some((name) => !Object.hasOwn(Settings.shape, name)))
    throw new UsageError(
      `${which} may hold no password, and no query but limit and timeout; put its key in ${KEY_VARIABLES.common}.`,
    );
  const settings = Settings.safeParse(Object.fromEntries(searchParams)).data;
  if (!settings)
    throw new UsageError(
      `${which} takes a limit of 1 to 1024 requests and a timeout of at most 300 seconds; write them as in ?limit=8&timeout=60.`,
    );
  const route = pathname.replace(/\/+(?:chat\/completions\/?)?$/, '');
  return { url: origin + (route || '/v1'), ...settings };
}

export function parseServer(text: string): Server {
  const parts = text
    .replace(/[\s,]+$/, '')
    .trim()
    .split(/[\s,]+(?=https?:\/\/)/i)
    .map((part) => part.split('#'));
  const addresses = parts.map(([address = ''], index) =>
    parseAddress(address, parts.length > 1 ? `Address ${index + 1} of the servers` : "The server's address"),
  );
  const [model, another] = new Set(parts.map(([, ...name]) => name.join('#')).filter(Boolean));
  if ([model, another].some((name) => /[?,]/.test(name ?? '')))
    throw new UsageError(
      "The model's name has a ? or a comma; write it last, as in http://one:8000/v1?limit=8,http://two:8000/v1#model-name.",
    );
  if (another)
    throw new UsageError(
      `The addresses name two models, ${model} and ${another}; serve one model under one name, and write that last.`,
    );
  const urls = addresses.map(({ url }) => url).sort();
  const twice = urls.find((url, index) => url === urls[index + 1]);
  if (twice) throw new UsageError(`${twice} is named twice; name it once, with ?limit= for more requests at once.`);
  return { name: text, url: urls[0] ?? '', addresses, model, habits: {} };
}
