import type { Command } from 'commander';
import type { Api } from '../api/contract.ts';
import { CATALOGUE, counted } from '../api/helpers.ts';
import { examples, MODEL_HELP, number, type InputOf } from './options.ts';
import type { Session } from './session.ts';
import { printable } from './terminal.ts';

const list = (text: string): string[] => text.split(',').map((item) => item.trim());

export function longDataCommand(data: Command, session: Session): void {
  const long = data
    .command('long')
    .description('write long rows with known answers from your documents, to train a model for length')
    .argument('[paths...]', 'files and folders')
    .option('--library <name>', "or a library's documents")
    .requiredOption('--out <file>', 'a new JSONL file')
    .requiredOption('--tokens <lengths>', 'of a whole row; one for each stage, as in 8192,32768', (text) =>
      list(text).map(number),
    )
    .option('--model <model>', `whose tokens are counted: ${MODEL_HELP}`, CATALOGUE.default)
    .option('--system <text>', 'the system prompt of the training, which counts too')
    .option('--rows <count>', 'for each length, of which a quarter are shorter (default 64)', number)
    .option('--tasks <names>', 'some of fill,keyword,position,reorder (default: all)', list)
    .option('--encoding <name>', 'of plain text files, where the detected one is wrong')
    .option('--seed <number>', 'default 0', number)
    .action(async (files: string[], options: InputOf<Api['data']['long']>) => {
      const request = { ...options, ...(files.length > 0 && { files }) };
      const written = await session.follow((call) => session.api.data.long(request, call));
      const { rows, path, tokens } = written;
      session.print(written, () =>
        printable(
          `Wrote ${counted(rows, 'row')} of ${tokens.shortest.toLocaleString('en')} to ${counted(tokens.longest, 'token')} to ${path}.`,
        ),
      );
    });
  examples(
    long,
    'data long books/ --model qwen3-0.6b --tokens 32768,65536 --out long.jsonl',
    'data long --library reports --tokens 4096 --tasks reorder --out shuffled.jsonl',
  );
}
