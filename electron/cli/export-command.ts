import type { Api, ExportResult } from '../api/contract.ts';
import { formatBytes } from '../api/helpers.ts';
import { examples, MODEL_HELP, withDevice, type Commands, type InputOf } from './options.ts';
import { excerpt, printable, table } from './terminal.ts';

type Request = InputOf<Api['models']['export']>;

const SHOWN_DIFFERENCES = 5;

function howToUse({ format, base, system, thinking, installedAs, ropeAdvice }: ExportResult, name = 'NAME'): string[] {
  if (installedAs) return [`Run it with: ollama run ${installedAs}`];
  if (format === 'ollama') return [`Install it, from that folder, with: ollama create ${name}`];
  if (format !== 'lora-gguf' && format !== 'peft') return [];
  return [
    `Its base is ${base}`,
    ...(ropeAdvice ? [ropeAdvice] : []),
    ...(thinking ? [`It was trained with thinking ${thinking}.`] : []),
    ...(system === undefined ? [] : [`Give it the system prompt of its training: ${JSON.stringify(system)}`]),
  ];
}

function describeCheck({ check }: ExportResult): string[] {
  if (check?.verdict !== 'drifted' || check.differences.length === 0) return check ? [check.message] : [];
  const rows = check.differences
    .slice(0, SHOWN_DIFFERENCES)
    .map(({ prompt, expected, got }) => [excerpt(prompt, 40), excerpt(expected, 30), excerpt(got, 30)]);
  return [check.message, table([['PROMPT', 'MODEL', 'EXPORT'], ...rows])];
}

export const exportCommand: Commands = (program, session) => {
  const { api } = session;
  const share = program
    .command('export')
    .description('write a model or its adapter for other tools, and check that it answers the same')
    .argument('<model>', MODEL_HELP)
    .option(
      '--format <format>',
      'the whole model as gguf, safetensors or ollama; its adapter as lora-gguf or peft',
      'gguf',
    )
    .option('--quant <type>', 'q8_0 (default), f16, q4_k_m and more; for safetensors f16 (default), bf16 or f32')
    .option('--out <path>', 'the file or folder to make, or a folder to make it in (default: here)')
    .option('--overwrite', 'replace a file of that name, once the export is whole')
    .option('--install', 'also install an ollama export in the running Ollama; without --out, keep no files')
    .option('--name <name>', 'what Ollama calls the model (default: after the run)')
    .option('--no-verify', 'do not load the export again to compare its answers');
  withDevice(share).action(async (model: string, options: Omit<Request, 'model'>) => {
    const result = await session.follow((call) => api.models.export({ model, ...options }, call));
    const done = result.installedAs && !options.out ? `Installed in Ollama at ${result.path}` : `Wrote ${result.path}`;
    const lines = [
      `${done} (${formatBytes(result.bytes)})`,
      ...describeCheck(result),
      ...howToUse(result, options.name),
    ];
    session.print(result, () => printable(lines.join('\n')));
  });
  examples(
    share,
    'export RUN --out tuned.gguf',
    'export RUN --format gguf --quant q4_k_m',
    'export RUN --format ollama --install --name tickets',
    'export RUN --format safetensors --out ./tuned',
    'export RUN@40 --format peft --out ./adapter',
  );
};
