import type { StoredModel } from '../api/contract.ts';
import { CATALOGUE, formatBytes, listed } from '../api/helpers.ts';
import { examples, type Commands } from './options.ts';
import { printable, table } from './terminal.ts';

const QUANT_HELP = 'f32, f16, bf16, q8_0 (the default), q4_k_m and others';

const describeInstalled = ({ name, path, bytes }: StoredModel): string =>
  `${name} is ready: ${path} (${formatBytes(bytes)})`;

function describeModels(models: readonly StoredModel[]): string {
  const rows = models.map(({ name, architecture, quant, parameters, bytes, trainable, present }) => [
    name,
    printable(architecture),
    `${Math.round(parameters / 1e6)}M`,
    quant,
    formatBytes(bytes),
    present ? (trainable ? '' : 'chat only') : 'its file is gone',
  ]);
  const own = models.length
    ? table([['NAME', 'ARCHITECTURE', 'PARAMETERS', 'TYPE', 'SIZE', ''], ...rows])
    : 'The workspace has no models yet.';
  const offers = CATALOGUE.models.map(({ name, title }) => [
    `  ${name}`,
    name === CATALOGUE.default ? `${title} (the default)` : title,
  ]);
  return `${own}\n\nTo download with "whetstone models pull NAME":\n${table(offers)}`;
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
    .description('convert a Hugging Face folder, or use a GGUF file where it is')
    .argument('<path>')
    .option('--quant <type>', QUANT_HELP)
    .action(async (path: string, { quant }: { quant?: string }) => {
      const model = await session.follow((call) => api.models.import({ path, quant }, call));
      session.print(model, () => describeInstalled(model));
    });
  examples(take, 'models import ./Qwen3-0.6B --quant q8_0', 'models import ./model.gguf');

  const list = models
    .command('list')
    .description("list the workspace's models and the catalogue")
    .action(async () => {
      const result = await api.models.list();
      session.print(result, () => describeModels(result.models));
    });
  examples(list, 'models list --json');

  const remove = models
    .command('remove')
    .description('remove a model from the workspace; a file that is used in place stays')
    .argument('<name>')
    .action(async (name: string) => {
      const result = await api.models.remove({ name });
      const needed = result.dependentRuns.length ? ` Get it again before you use ${listed(result.dependentRuns)}.` : '';
      session.print(result, () => `Removed ${result.removed}.${needed}`);
    });
  examples(remove, 'models remove qwen3-0.6b-q8_0');
};
