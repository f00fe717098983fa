import { Command } from 'commander';
import { VERSION } from '../api/helpers.ts';
import { askCommand } from './ask-command.ts';
import { chatCommand } from './chat-command.ts';
import { clusterCommands } from './cluster-commands.ts';
import { contextCommands } from './context-commands.ts';
import { dataCommands } from './data-commands.ts';
import { demoCommand } from './demo-command.ts';
import { distilCommand } from './distil-command.ts';
import { docsCommands } from './docs-commands.ts';
import { evalCommand } from './eval-command.ts';
import { exportCommand } from './export-command.ts';
import { machineCommands } from './machine-commands.ts';
import { mergeCommand } from './merge-command.ts';
import { modelCommands } from './model-commands.ts';
import { examples } from './options.ts';
import { plantCommand } from './plant-command.ts';
import { recipeCommands } from './recipe-commands.ts';
import { runCommands } from './run-commands.ts';
import type { Session } from './session.ts';
import { synthCommands } from './synth-commands.ts';
import { trainCommands } from './train-commands.ts';
import { webCommand } from './web-command.ts';

export function createProgram(session: Session): Command {
  const program = new Command('whetstone')
    .description('Fine-tune small language models on your own machine.')
    .version(VERSION)
    .option('--json', 'print one JSON object on standard output')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  for (const add of [
    trainCommands,
    runCommands,
    recipeCommands,
    chatCommand,
    askCommand,
    dataCommands,
    docsCommands,
    webCommand,
    evalCommand,
    synthCommands,
    plantCommand,
    distilCommand,
    contextCommands,
    modelCommands,
    mergeCommand,
    exportCommand,
    clusterCommands,
    machineCommands,
    demoCommand,
  ])
    add(program, session);
  return examples(
    program,
    'doctor',
    'train --model qwen3-0.6b --data tickets.csv',
    'chat --model RUN "My card was charged twice"',
  );
}
