import type { Api } from '../api/contract.ts';
import { counted } from '../api/helpers.ts';
import { examples, number, type Commands, type InputOf } from './options.ts';
import { printable } from './terminal.ts';

export const plantCommand: Commands = (program, session) => {
  const plant = program
    .command('plant')
    .description('write questions about facts that are planted in your documents, to score or train a reader')
    .argument('[paths...]', 'files and folders')
    .option('--library <name>', "or a library's documents")
    .requiredOption('--out <file>', 'a new JSONL file')
    .option('--rows <count>', 'default 40', number)
    .option('--tokens <count>', 'about how long each context is (default 4000)', number)
    .option('--absent <share>', 'of rows whose context lacks the fact (default 0.25)', number)
    .option('--own <share>', "of rows that ask about the documents' own words (default 0.1)", number)
    .option('--wording <set>', 'held-out (the default): names and wordings that no reader is trained on; or training')
    .option('--encoding <name>', 'of plain text files, where the detected one is wrong')
    .option('--seed <number>', 'default 0', number)
    .action(async (files: string[], options: InputOf<Api['documents']['plant']>) => {
      const request = { ...options, ...(files.length > 0 && { files }) };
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
  );
};
