import type { Command } from 'commander';
import { names, number } from './options.ts';

export const AGENT_HELP = 'research, iterative, resum, truncate or chain';

/** What an agent is shown. Defaults go after the model's own, if it was trained as one. */
export const withResearcher = (command: Command): Command =>
  command
    .optionsGroup("Research (a trained model's own sizes go before these defaults):")
    .option('--tools <names>', 'of search, open, follow, code (the default), web_search and crawl_page', names)
    .option('--results <count>', 'of each search (default 5)', number)
    .option('--result-tokens <count>', 'of each result (default 120)', number)
    .option('--window <tokens>', 'that no call goes past (default 8192; 2048 in training)', number)
    .option(
      '--max-steps <count>',
      'calls of tools, after which the model must answer (default 16; 6 in training)',
      number,
    );

export const withResearch = (command: Command): Command =>
  withResearcher(command)
    .option('--agent <strategy>', `${AGENT_HELP} (default research)`)
    .option('--min-steps <count>', 'calls of tools before it may answer (default 1)', number)
    .option('--max-tokens <count>', 'that it may write in a run, after which it must answer', number)
    .option('--max-seconds <count>', 'after which its next step must be the answer', number);

export const withParallelRuns = (command: Command): Command =>
  command
    .option('--runs <count>', 'researches so many times (default 1)', number)
    .option('--combine <how>', 'their answers: synthesis (the default) or judge, who picks one');
