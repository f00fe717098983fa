import { UsageError } from '../errors.ts';
import type { Habits } from './habits.ts';

export const API_KEY_VARIABLE = 'WHETSTONE_API_KEY';

/** A model on a server that speaks OpenAI's protocol. */
export interface Server {
  readonly name: string;
  /** What comes before /chat/completions. */
  readonly url: string;
  /** A server with a single model needs none. */
  readonly model?: string;
  readonly habits: Habits;
}

export const isServerAddress = (text: string): boolean => /^https?:\/\//i.test(text);

export function parseServer(text: string): Server {
  const [address = '', ...name] = text.trim().split('#');
  if (!URL.canParse(address))
    throw new UsageError("The server's address cannot be read; write it as http://host:port/v1#model-name.");
  const { origin, pathname, username, password, search } = new URL(address);
  // Recipes and conversations store the address.
  if (username || password || search)
    throw new UsageError(`A server's address may hold no password or query; put its key in ${API_KEY_VARIABLE}.`);
  const route = pathname.replace(/\/(?:chat\/completions\/?)?$/, '');
  return { name: text, url: origin + (route || '/v1'), model: name.join('#') || undefined, habits: {} };
}
