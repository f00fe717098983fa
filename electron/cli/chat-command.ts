import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import type { Api } from '../api/contract.ts';
import { CATALOGUE, UsageError } from '../api/helpers.ts';
import {
  examples,
  MODEL_HELP,
  number,
  SERVER_HELP,
  withDevice,
  withHabits,
  withOptions,
  withSampling,
  withWindow,
  type Commands,
  type InputOf,
} from './options.ts';
import type { Session } from './session.ts';
import { printable, styled } from './terminal.ts';

type ChatRequest = InputOf<Api['chat']>;
type ChatOptions = Omit<ChatRequest, 'messages'>;

/** Streams the answer to standard output, and the reasoning to standard error. */
async function answer(session: Session, request: ChatRequest): Promise<string> {
  let previous: string | undefined;
  const reply = await session.follow(
    (call) => session.api.chat(request, call),
    (event) => {
      if (event.kind !== 'text' || session.json) return;
      session.display.clear();
      if (previous === 'reasoning' && event.part === 'answer') process.stderr.write('\n');
      if (event.part === 'answer') process.stdout.write(printable(event.text));
      else process.stderr.write(styled(process.stderr, 'dim', printable(event.text)));
      previous = event.part;
    },
  );
  session.print(reply, () => '');
  if (reply.cutOff) session.display.say('The reply was cut off; --max-new-tokens allows a longer one.');
  return reply.text;
}

async function converse(session: Session, options: ChatOptions): Promise<void> {
  const messages: ChatRequest['messages'] = [];
  const lines = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: '> ',
    signal: session.interrupted,
  });
  // While it reads a terminal, readline receives Ctrl-C in the process's stead.
  lines.on('SIGINT', () => process.emit('SIGINT'));
  session.display.say('Type a message. Ctrl-D leaves.');
  lines.prompt();
  for await (const content of lines) {
    if (content.trim()) {
      messages.push({ role: 'user', content });
      messages.push({ role: 'assistant', content: await answer(session, { ...options, messages }) });
    }
    lines.prompt();
  }
}

export const chatCommand: Commands = (program, session) => {
  const chat = program
    .command('chat')
    .description('ask a model once, or talk with it')
    .argument('[prompt]', 'without one, it is read from a pipe, or a conversation begins')
    .option('--model <model>', `${MODEL_HELP}, or ${SERVER_HELP}`, CATALOGUE.default)
    .option('--strength <number>', 'scales the adapter, from 0 (the base alone) to 2 (default 1)', number);
  withOptions(chat, withSampling, withHabits, withWindow, withDevice).action(
    async (prompt: string | undefined, options: ChatOptions) => {
      if (prompt === undefined && process.stdin.isTTY && !session.json) return converse(session, options);
      const content = prompt ?? (process.stdin.isTTY ? '' : (await readAll(process.stdin)).trimEnd());
      if (!content.trim()) throw new UsageError('There is no prompt; give one as the argument, or on standard input.');
      await answer(session, { ...options, messages: [{ role: 'user', content }] });
    },
  );
  examples(chat, 'chat --model RUN "My card was charged twice"', 'chat --model qwen3-0.6b --thinking off');
};
