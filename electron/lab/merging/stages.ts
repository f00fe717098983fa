// The output's layers, as stretches that each come from one list of sources. A plain list of models is one stretch.
import { at } from '../../../native/numbers.ts';
import { UsageError } from '../errors.ts';
import type { MergeConfig, Parameters } from './config.ts';
import { METHODS, type MethodName } from './methods.ts';
import type { OpenInput } from './open-inputs.ts';
import { inputNamed } from './settle.ts';

interface Source {
  readonly input: OpenInput;
  readonly start: number;
  readonly parameters?: Parameters;
}

export interface Stage {
  /** Where the method has a base, that comes first. */
  readonly sources: readonly Source[];
  readonly base?: OpenInput;
  readonly layers: number;
  readonly parameters?: Parameters;
}

type Slice = NonNullable<MergeConfig['slices']>[number];

function wholeModels({ models = [], base_model }: MergeConfig, inputs: readonly OpenInput[]): Slice {
  const layersOf = (name: string): number => inputNamed(inputs, name).config.layers;
  const first = base_model ?? at(models, 0).model;
  const odd = models.find(({ model }) => layersOf(model) !== layersOf(first))?.model;
  if (odd) {
    throw new UsageError(
      `${first} has ${layersOf(first)} layers and ${odd} has ${layersOf(odd)}; say which to merge with "slices".`,
    );
  }
  return { sources: models.map((member) => ({ ...member, layer_range: [0, layersOf(first)] })) };
}

function expectCount(method: MethodName, count: number, where: string): void {
  const wanted = { slerp: 2, passthrough: 1 }[method as string];
  if (wanted !== undefined && count !== wanted) {
    throw new UsageError(
      `${method} takes exactly ${wanted === 1 ? 'one model' : 'two models, one of them the base'}, and ${where} has ${count}; change them, or the method.`,
    );
  }
  if (METHODS[method].base === 'reference' && count < 2)
    throw new UsageError(`${where} has only the base; add the models that were tuned from it.`);
}

function stageOf(config: MergeConfig, inputs: readonly OpenInput[], slice: Slice, where: string): Stage {
  const { merge_method: method } = config;
  const baseName = slice.base_model ?? config.base_model;
  const [start, end] = at(slice.sources, 0).layer_range;
  const addsBase = baseName && method !== 'passthrough' && !slice.sources.some(({ model }) => model === baseName);
  const given: Slice['sources'] = [
    ...slice.sources,
    ...(addsBase ? [{ model: baseName, layer_range: at(slice.sources, 0).layer_range }] : []),
  ];
  const sources = given.map(({ model, layer_range: [from, to], parameters }) => {
    const input = inputNamed(inputs, model);
    if (from >= to || to > input.config.layers) {
      throw new UsageError(
        `${where} takes layers [${from}, ${to}] of ${model}; give a range within [0, ${input.config.layers}].`,
      );
    }
    if (to - from !== end - start)
      throw new UsageError(`${where} has ranges of ${end - start} and ${to - from} layers; make them equally long.`);
    return { input, start: from, parameters };
  });
  expectCount(method, sources.length, where);
  const place = sources.findIndex(({ input }) => input.label === baseName);
  const ordered = METHODS[method].base === 'none' ? sources : [at(sources, place), ...sources.toSpliced(place, 1)];
  return { sources: ordered, base: sources[place]?.input, layers: end - start, parameters: slice.parameters };
}

export const stagesOf = (config: MergeConfig, inputs: readonly OpenInput[]): Stage[] =>
  config.slices?.map((slice, index) => stageOf(config, inputs, slice, `Slice ${index + 1}`)) ?? [
    stageOf(config, inputs, wholeModels(config, inputs), '"models"'),
  ];
