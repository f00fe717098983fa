// A first request, ready to paste.

export type Language = 'curl' | 'python' | 'javascript';

export interface Target {
  readonly url: string;
  readonly key: string;
  readonly model: string;
  readonly embeds: boolean;
}

const quoted = (text: string): string => JSON.stringify(text);
const forShell = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

const MESSAGES = '[{"role": "user", "content": "Hello"}]';

const EXAMPLES: Record<Language, (target: Target) => string[]> = {
  curl: ({ url, key, model, embeds }) => [
    `curl ${url}/${embeds ? 'embeddings' : 'chat/completions'} \\`,
    `  -H ${forShell(`Authorization: Bearer ${key}`)} \\`,
    `  -H 'Content-Type: application/json' \\`,
    `  -d ${forShell(`{"model": ${quoted(model)}, ${embeds ? '"input": "Hello"' : `"messages": ${MESSAGES}`}}`)}`,
  ],
  python: ({ url, key, model, embeds }) => [
    'from openai import OpenAI',
    '',
    `client = OpenAI(base_url=${quoted(url)}, api_key=${quoted(key)})`,
    embeds
      ? `reply = client.embeddings.create(model=${quoted(model)}, input="Hello")`
      : `reply = client.chat.completions.create(model=${quoted(model)}, messages=${MESSAGES})`,
    `print(reply.${embeds ? 'data[0].embedding' : 'choices[0].message.content'})`,
  ],
  javascript: ({ url, key, model, embeds }) => [
    'import OpenAI from "openai";',
    '',
    `const client = new OpenAI({ baseURL: ${quoted(url)}, apiKey: ${quoted(key)} });`,
    embeds
      ? `const reply = await client.embeddings.create({ model: ${quoted(model)}, input: "Hello" });`
      : `const reply = await client.chat.completions.create({ model: ${quoted(model)}, messages: ${MESSAGES} });`,
    `console.log(reply.${embeds ? 'data[0].embedding' : 'choices[0].message.content'});`,
  ],
};

export const example = (language: Language, target: Target): string => EXAMPLES[language](target).join('\n');

/** Enough to tell two keys apart, on a screen that others may see. */
export const masked = (key: string): string => `${key.slice(0, Math.min(6, key.length / 4))}${'•'.repeat(12)}`;
