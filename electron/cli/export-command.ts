import type { Api } from '../api/contract.ts';
import { examples, type Commands, type InputOf } from './options.ts';

export const exportCommand: Commands = (program, session) => {
  const { api } = session;
  const share = program
    .command('export')
    .description("write a run's adapter for other tools")
    .argument('<model>', 'RUN, RUN@STEP or MODEL+ADAPTER')
    .option('--format <format>', 'lora-gguf (llama.cpp) or peft (transformers)')
    .option('--out <path>', 'the file or folder to make (default: here, named after the run)')
    .action(async (model: string, options: Omit<InputOf<Api['models']['export']>, 'model'>) => {
      const result = await session.follow((call) => api.models.export({ model, ...options }, call));
      const system =
        result.system === undefined
          ? ''
          : `\nGive it the system prompt of its training: ${JSON.stringify(result.system)}`;
      const thinking = result.thinking ? `\nIt was trained with thinking ${result.thinking}.` : '';
      session.print(result, () => `Wrote ${result.path}\nIts base is ${result.base}${thinking}${system}`);
    });
  examples(share, 'export RUN --format lora-gguf --out adapter.gguf', 'export RUN@40 --format peft --out ./adapter');
};
