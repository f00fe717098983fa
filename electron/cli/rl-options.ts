import { InvalidArgumentError, type Command } from 'commander';
import { number, withReward } from './options.ts';

/** `equal`, `off`, `qa=2,sums=1`, or the same as JSON. */
function taskBalance(text: string): unknown {
  if (!/[=:]/.test(text)) return text;
  try {
    if (text.startsWith('{')) return JSON.parse(text);
    return Object.fromEntries(
      text.split(',').map((pair) => [pair.replace(/=[^=]*$/, '').trim(), number(pair.replace(/.*=/, ''))]),
    );
  } catch {
    throw new InvalidArgumentError('Write weights as in qa=2,sums=1.');
  }
}

export const withRlOptions = (command: Command): Command =>
  withReward(command.optionsGroup('Reinforcement learning (--batch counts prompts):'))
    .option('--group <count>', 'replies to each prompt (default 8)', number)
    .option('--max-new-tokens <count>', 'the longest reply (default: by the references and the reward)', number)
    .option('--thinking-budget <count>', 'tokens of reasoning, after which the answer must begin', number)
    .option('--temperature <number>', 'default 1', number)
    .option('--top-p <share>', 'samples only among the likeliest tokens (default 1)', number)
    .option('--entropy-band <band>', 'LOW,HIGH, auto (the default) or off: above HIGH only better replies are trained')
    .option('--ramp-steps <count>', 'over which the rate rises, up to half of the run (default 10)', number)
    .option('--sft-steps <count>', 'a warm-up on the reference answers, before the other steps (default 0)', number)
    .option('--sft-lr <rate>', "the warm-up's learning rate (default 2e-4)", number)
    .option('--phases <lengths>', "each phase's longest prompt in tokens, as in 2000,8000")
    .option('--carry <share>', "of a later phase's prompts, the hard ones from earlier phases (default 0.25)", number)
    .option('--difficulty-bins <count>', 'scores the rows first, and takes equally many of each difficulty', number)
    .option('--select <questions>', 'for a researcher: needs-tools (the default for chain), sometimes-solved or off')
    .option('--discount <number>', 'for iterative: what a reward is worth one round earlier (default 0.995)', number)
    .option('--task-balance <weights>', 'equal (the default), off, or weights as in qa=2,sums=1', taskBalance)
    .option('--advantage <scale>', 'group, task (the default where rows have several) or unscaled')
    .option('--aggregation <mean>', 'token (the default), sequence (the default for gspo) or constant')
    .option('--kl <weight>', 'holds the model near its base (default 0)', number)
    .option('--updates <count>', 'for each batch (default 1; 4 for dapo and gspo)', number)
    .option('--clip-low <number>', 'how far a ratio may fall (default 0.2; 3e-4 for gspo)', number)
    .option('--clip-high <number>', 'how far it may rise (default 0.2; 0.28 for dapo, 4e-4 for gspo)', number)
    .option('--resample <rounds>', 'of fresh prompts in place of flat groups (default 0; 3 for dapo)', number)
    .option('--refill <how>', "copies fills the places of flat groups with the batch's others; off is the default")
    .option(
      '--overlong <tokens>',
      'the last ones, over which the reward falls by 1 (default 0; a fifth for dapo)',
      number,
    )
    .option('--cut-off <choice>', 'train (the default) or skip replies that met the limit')
    .option('--spare-tokens-above <entropy>', 'such tokens of a worse reply are not pushed down', number)
    .option('--spare-replies-above <entropy>', 'nor are whole replies of such a mean entropy', number)
    .option('--importance <kind>', 'token (the default), sequence, token-mask, sequence-mask or off')
    .option('--importance-cap <number>', 'the largest weight of importance sampling (default 2)', number);
