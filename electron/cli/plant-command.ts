import type { Api } from '../api/contract.ts';
import { counted, UsageError } from '../api/helpers.ts';
import { examples, number, type Commands, type InputOf } from './options.ts';
import { printable } from './terminal.ts';

export const plantCommand: Commands = (program, session) => {
  const plant = program
    .command('plant')
    .description('write questions about facts that are planted in your documents, to score a reader or a researcher')
    .argument('[paths...]', 'files and folders')
    .option('--library <name>', "or a library's documents")
    .requiredOption('--out <file>', 'a new JSONL file; with --hops a new folder')
    .option('--hops <count>', 'questions that take so many look-ups, in copies of all the documents', number)
    .option('--rows <count>', 'default 40', number)
    .option('--tokens <count>', 'about how long each context is (default 4000)', number)
    .option('--absent <share>', 'of rows whose context lacks the fact (default 0.25; 0 with --hops)', number)
    .option('--own <share>', "of rows that ask about the documents' own words (default 0.1)", number)
    .option(
      '--wording <set>',
      'held-out (the default): names and wordings that no model is trained on; training; or with --hops held-out-names',
    )
    .option('--encoding <name>', 'of plain text files, where the detected one is wrong')
    .option('--seed <number>', 'default 0', number)
    .action(async (files: string[], { hops, ...options }: InputOf<Api['documents']['plant']> & { hops?: number }) => {
      const request = { ...options, ...(files.length > 0 && { files }) };
      if (hops !== undefined) {
        const stray = ['tokens', 'own'].find((name) => name in options);
        if (stray) throw new UsageError(`--${stray} is for rows with a context; leave it out, or --hops.`);
        const test = await session.follow((call) => session.api.documents.plantChains({ ...request, hops }, call));
        return session.print(test, () =>
          printable(`Wrote ${counted(test.rows, 'question')} to ${test.path}, to be asked of ${test.documents}.`),
        );
      }
      const planted = await session.follow((call) => session.api.documents.plant(request, call));
      const { rows, path, tasks } = planted;
      session.print(planted, () =>
        printable(`Wrote ${counted(rows, 'row')} to ${path}; ${tasks.absent} without the fact.`),
      );
    });
  examples(
    plant,
    'plant reports/ --out test.jsonl',
    'plant --library contracts --tokens 50000 --rows 20 --out long.jsonl',
    'plant reports/ --hops 2 --out test',
  );
};
