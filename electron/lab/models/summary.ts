import { z } from 'zod';
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { architectureOf, isTrainable, readConfig } from '../../../native/model/config.ts';
import { readHabits, StoredHabits } from '../chat/habits.ts';
import { describeFailure } from '../errors.ts';
import { POOLING } from './embedding.ts';
import { countParameters, Dimensions, Layout } from './layout.ts';
import { quantisationName } from './quantisations.ts';

/** What there is to know about a model without loading it. */
export const Summary = z.object({
  architecture: z.string(),
  quant: z.string(),
  parameters: z.number(),
  bytes: z.number(),
  /** False for projectors, embedding models, image models and the like. */
  writesText: z.boolean(),
  /** An embedding model, which serves search and nothing else. */
  embeds: z.boolean(),
  habits: StoredHabits,
  whyNotTrainable: z.string().optional(),
  /** Only of a model that can be trained. */
  layout: Layout.optional(),
});
export type Summary = z.infer<typeof Summary>;

export const architectureObstacle = (architecture: string): string | undefined =>
  isTrainable(architecture) ? undefined : `It has the architecture "${architecture}", which cannot be trained.`;

/** One sentence, or nothing if the engine in `native/` can load the model. */
export function whyNotTrainable(weights: Weights): string | undefined {
  const architecture = architectureOf(weights);
  if (Number(weights.metadata[`${architecture}.expert_count`]) > 0) {
    return 'It is a mixture of experts, which cannot be trained.';
  }
  try {
    readConfig({ ...weights, label: 'It' });
    return undefined;
  } catch (error) {
    return architectureObstacle(architecture) ?? describeFailure(error).replace(/; [^;]*$/, '.');
  }
}

export function summarise(weights: Weights, bytes: number): Summary {
  const { metadata } = weights;
  const architecture = architectureOf(weights);
  const tensors = [...weights.tensors.values()].map(({ name, type, shape }) => ({ name, type, shape }));
  const pooling = Number(metadata[`${architecture}.pooling_type`]);
  const embeds = Object.values(POOLING).includes(pooling);
  if (!embeds && (pooling > 0 || metadata[`${architecture}.attention.causal`] === false))
    throw new Error(
      `${weights.label} is a reranker or a bare encoder; choose an instruct model or an embedding model.`,
    );
  const obstacle = embeds ? 'It is an embedding model.' : whyNotTrainable(weights);
  return {
    architecture,
    quant: quantisationName(Number(metadata['general.file_type'])) ?? 'other',
    parameters: countParameters(tensors),
    bytes,
    writesText: 'tokenizer.ggml.model' in metadata && !embeds,
    embeds,
    habits: readHabits(metadata),
    whyNotTrainable: obstacle,
    layout: obstacle ? undefined : { dimensions: Dimensions.parse(readConfig(weights)), tensors },
  };
}
