import { InvalidArgumentError, type Command } from 'commander';
import { REWARD_NAMES } from '../api/helpers.ts';
import type { Session } from './session.ts';

/** Adds some commands to the program. Their options pass to the API, which checks them. */
export type Commands = (program: Command, session: Session) => void;

export function number(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export const examples = (command: Command, ...lines: string[]): Command =>
  command.addHelpText('after', `\nExamples:\n${lines.map((line) => `  whetstone ${line}`).join('\n')}`);

export const MODEL_HELP = 'a GGUF file, Hugging Face folder, Hub or workspace name, RUN, RUN@STEP or MODEL+ADAPTER';

export const SERVER_HELP = 'a server as http://host:port/v1#model-name (several with commas between them)';

/** Names between commas. One that has a comma of its own goes in double quotes, as in CSV. */
export const names = (text: string): string[] =>
  [...text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*(?=,|$)|([^,]+))/g)]
    .map(([, inQuotes, plain = '']) => inQuotes?.replaceAll('""', '"') ?? plain.trim())
    .filter(Boolean);

export const withColumns = (command: Command): Command =>
  command
    .option('--sheet <name>', "a workbook's sheet or a JSON object's list, by name or by number from 1")
    .option('--encoding <name>', 'such as windows-1252, where the detected one is wrong')
    .option('--prompt-column <name>', 'the column that holds the prompt')
    .option('--prompt-template <text>', 'builds the prompt from columns, as in "Sort this: {subject} {body}"')
    .option('--answer-column <name>', 'the column that holds the answer')
    .option('--answer-columns <names>', 'makes the answer a JSON object of these columns, as in "product,city"', names)
    .option('--conversation-column <name>', 'with one message a row: the column that tells conversations apart')
    .option('--role-column <name>', 'with one message a row: the column that says who speaks')
    .option('--content-column <name>', 'with one message a row: the column that holds the message')
    .option('--assistant-role <value>', "with one message a row: the role that is the assistant's");

export const withHabits = (command: Command): Command =>
  command
    .option('--system <text>', 'the system prompt, for conversations that have none')
    .option('--thinking <mode>', 'on, off or auto');

export const withDevice = (command: Command): Command =>
  command.option('--device <device>', 'auto (the best GPU, else the CPU) or cpu');

export const withWindow = (command: Command): Command =>
  command
    .option('--extend <how>', 'past the trained length: auto (the default), none, yarn or dca (dual chunk attention)')
    .option('--sparse', 'skip most of attention while reading (the default with dca)')
    .option('--no-sparse', 'never skip any')
    .option('--kv-type <type>', "the cache's precision: auto (the best that fits), f16, q8_0 or q4_0");

export const withSampling = (command: Command): Command =>
  command
    .option('--temperature <number>', 'default 0, or 0.6 for a model that thinks', number)
    .option('--max-new-tokens <count>', 'default 512, or 4096 for a model that thinks', number)
    .option('--thinking-budget <count>', 'tokens of reasoning, after which the answer must begin', number)
    .option('--seed <number>', 'makes sampling repeatable', number);

/** The text of --reward still has to pass through `rewardOption`. */
export const withReward = (command: Command): Command =>
  command
    .option(
      '--reward <reward>',
      `${REWARD_NAMES.join(', ')}, inline YAML, or a .yaml, .json or .js file (default exact)`,
    )
    .option('--judge <model>', `the model of a judge: any MODEL, or ${SERVER_HELP}`);

export const withOptions = (command: Command, ...groups: ((command: Command) => Command)[]): Command =>
  groups.reduce((result, group) => group(result), command);

export type { InputOf } from '../api/contract.ts';
