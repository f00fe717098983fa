import type { Library, StoredModel } from '../api/contract.ts';
import { CATALOGUE, formatBytes, listed } from '../api/helpers.ts';
import { examples, type Commands } from './options.ts';
import { printable, table } from './terminal.ts';

const QUANT_HELP = 'f32, f16, bf16, q8_0 (the default), q4_k_m and others';

type Listed = Library['models' | 'embeddingModels' | 'found'][number];

const FITS: Record<Listed['fit'], string> = {
  trains: 'trains',
  tight: 'trains on short rows, barely',
  'chat-only': 'chat only: too large to train',
  'too-large': 'too large',
};

const HEADINGS = ['NAME', 'ARCHITECTURE', 'PARAMETERS', 'TYPE', 'SIZE', 'ON THIS MACHINE'];

const describeInstalled = ({ name, path, bytes, base }: StoredModel): string =>
  printable(`${name} is ready: ${path} (${formatBytes(bytes)})${base ? `, an adapter of ${base}` : ''}`);

const formatParameters = (count: number): string =>
  count >= 1e9 ? `${(count / 1e9).toFixed(1)}B` : `${Math.round(count / 1e6)}M`;

function describeUse(model: Listed): string {
  if ('present' in model && !model.present) return model.base ? 'its base is gone' : 'its file is gone';
  if ('inUse' in model) return `embeds for search${model.inUse ? '' : '; a larger one is used'}`;
  if (model.whyNotTrainable && model.fit !== 'too-large') return `chat only. ${model.whyNotTrainable}`;
  return FITS[model.fit] + ('base' in model ? `; an adapter of ${model.base}` : '');
}

function modelTable(models: readonly Listed[]): string {
  const rows = models.map((model) => {
    const { name, architecture, parameters, quant, bytes } = model;
    return [name, architecture, formatParameters(parameters), quant, formatBytes(bytes), describeUse(model)];
  });
  return table([HEADINGS, ...rows.map((row) => row.map(printable))]);
}

function catalogueTable({ models, reading, embedding, recommended }: Library['catalogue']): string {
  const rows = models.map(({ name, downloadBytes, macGigabytes, fit, role, installedAs }) => [
    name,
    installedAs ? 'installed' : formatBytes(downloadBytes),
    `${macGigabytes} GB`,
    name === recommended ? `${FITS[fit]}; recommended` : FITS[fit],
    role,
  ]);
  const forReading = reading.map(({ name, downloadBytes, reachesTokens, role, installedAs }) => [
    name,
    installedAs ? 'installed' : formatBytes(downloadBytes),
    '',
    reachesTokens ? `reads ${reachesTokens.toLocaleString('en')} tokens` : FITS['too-large'],
    role,
  ]);
  const forSearch = embedding.map(({ name, downloadBytes, role, installedAs }) => [
    name,
    installedAs ? 'installed' : formatBytes(downloadBytes),
    '',
    'embeds for search',
    role,
  ]);
  return table([['NAME', 'DOWNLOAD', 'MAC', 'ON THIS MACHINE', 'ROLE'], ...rows, ...forReading, ...forSearch]);
}

function describeLibrary({ models, found, catalogue, disk }: Omit<Library, 'embeddingModels'>): string {
  const unfinished = disk.unfinished.map(
    ({ name, bytes }) =>
      `${formatBytes(bytes)} of ${name} is downloaded; "whetstone models pull" continues it, and "whetstone models remove" discards it.`,
  );
  const use = `Models take ${formatBytes(disk.modelBytes)} and runs ${formatBytes(disk.runBytes)}; ${formatBytes(disk.freeBytes)} of disk is free.`;
  return [
    models.length ? modelTable(models) : 'The workspace has no models yet.',
    ...(found.length ? [`Held by other programs, and usable by these names:\n${modelTable(found)}`] : []),
    `To download with "whetstone models pull NAME":\n${catalogueTable(catalogue)}`,
    [use, ...unfinished].join('\n'),
  ].join('\n\n');
}

export const modelCommands: Commands = (program, session) => {
  const { api } = session;
  const models = program.command('models').description('download, import, list and remove models');
  examples(models, 'models pull qwen3-0.6b', 'models list');

  const pull = models
    .command('pull')
    .description('download a model from the Hugging Face Hub, converting it if need be')
    .argument('[name]', `a catalogue name, owner/repository or owner/repository:QUANT (default ${CATALOGUE.default})`)
    .option('--quant <type>', QUANT_HELP)
    .action(async (name: string | undefined, { quant }: { quant?: string }) => {
      const model = await session.follow((call) => api.models.pull({ name, quant }, call));
      session.print(model, () => describeInstalled(model));
    });
  examples(
    pull,
    'models pull',
    'models pull Qwen/Qwen3-4B-GGUF:Q4_K_M',
    'models pull HuggingFaceTB/SmolLM2-135M-Instruct --quant f16',
  );

  const take = models
    .command('import')
    .description('convert a Hugging Face folder, use a GGUF file where it is, or make a model of an adapter')
    .argument('<path>', 'a model, a PEFT folder or a GGUF adapter')
    .option('--quant <type>', QUANT_HELP)
    .option('--base <model>', "an adapter's base (default: the one that it names)")
    .action(async (path: string, { quant, base }: { quant?: string; base?: string }) => {
      const model = await session.follow((call) => api.models.import({ path, quant, base }, call));
      session.print(model, () => describeInstalled(model));
    });
  examples(
    take,
    'models import ./Qwen3-0.6B --quant q8_0',
    'models import ./model.gguf',
    'models import ./adapter --base qwen3-0.6b',
  );

  const list = models
    .command('list')
    .description("list the workspace's models, those of LM Studio, Ollama and Hugging Face, and the catalogue")
    .action(async () => {
      const { embeddingModels, ...library } = await api.models.list();
      const result = { ...library, models: [...library.models, ...embeddingModels] };
      session.print(result, () => describeLibrary(result));
    });
  examples(list, 'models list --json');

  const remove = models
    .command('remove')
    .description('remove a model or an unfinished download; a file that is used in place stays')
    .argument('<name>')
    .action(async (name: string) => {
      const result = await api.models.remove({ name });
      const dependent = [...result.dependentModels, ...result.dependentRuns];
      const needed = dependent.length ? ` Get it again before you use ${listed(dependent)}.` : '';
      session.print(result, () => `Removed ${result.removed}.${needed}`);
    });
  examples(remove, 'models remove qwen3-0.6b-q8_0', 'models remove Qwen/Qwen3-4B-GGUF');
};
