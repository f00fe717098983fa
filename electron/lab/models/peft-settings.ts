import path from 'node:path';
import { z } from 'zod';
import { quoted } from '../wording.ts';
import { statOf } from '../workspace/files.ts';
import { readJson } from '../workspace/records.ts';

const rank = z.number().int().positive();
const alpha = z.number().positive();

const Settings = z.object({
  base_model_name_or_path: z.string().nullish(),
  r: rank.default(8),
  lora_alpha: alpha.default(8),
  use_rslora: z.boolean().nullish(),
  rank_pattern: z.record(z.string(), rank).nullish(),
  alpha_pattern: z.record(z.string(), alpha).nullish(),
});

/** These choose the matrices, which the weights show anyway, or count only in training or beside another setting. */
const WITHOUT_EFFECT = new Set(
  `peft_version task_type auto_mapping revision inference_mode runtime_config lora_dropout fan_in_fan_out target_modules
  exclude_modules layers_to_transform layers_pattern ensure_weight_tying megatron_core qalora_group_size eva_config
  loftq_config corda_config astra_config lora_ga_config`.split(/\s+/),
);

/** Other ways to start, such as PiSSA and LoftQ, change the base's weights too. */
const PLAIN_VALUES = new Map<string, readonly unknown[]>([
  ['peft_type', ['LORA']],
  ['bias', ['none']],
  ['init_lora_weights', [true, false, 'gaussian', 'eva', 'orthogonal']],
]);

const VARIANT_NAMES = new Map([
  ['use_dora', 'DoRA'],
  ['modules_to_save', 'whole trained modules'],
  ['bias', 'trained biases'],
  ['lora_bias', 'trained biases'],
  ['trainable_token_indices', 'trained tokens'],
  ['init_lora_weights', 'a changed base'],
]);

const settingsFile = (folder: string): string => path.join(folder, 'adapter_config.json');

export const isPeftFolder = async (folder: string): Promise<boolean> => !!(await statOf(settingsFile(folder)));

/** A setting that is unknown and switched on may change the arithmetic, so it is never passed over. */
function isVariant([key, value]: [string, unknown]): boolean {
  if (Object.hasOwn(Settings.shape, key) || WITHOUT_EFFECT.has(key)) return false;
  const isOff = !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return !(PLAIN_VALUES.get(key)?.includes(value) ?? isOff);
}

/** source: `get_pattern_key` in PEFT */
function byPattern(file: string, patterns: Record<string, number> | null | undefined, otherwise: number) {
  const rules = Object.entries(patterns ?? {}).map(([pattern, value]) => {
    try {
      return { matcher: new RegExp(String.raw`^(.*\.)?(${pattern})$`), value };
    } catch {
      throw new Error(
        `${file} has a pattern, ${quoted(pattern)}, that cannot be read; write the module's name instead.`,
      );
    }
  });
  return (module: string): number => rules.find(({ matcher }) => matcher.test(module))?.value ?? otherwise;
}

/** Refuses all but plain LoRA and rsLoRA. */
export async function readPeftSettings(folder: string) {
  const [file, remedy] = [settingsFile(folder), 'save the adapter again'];
  if (!(await isPeftFolder(folder))) {
    throw new Error(`${folder} has no adapter_config.json; give the adapter as a run, a PEFT folder or a .gguf file.`);
  }
  const variant = Object.entries(await readJson(file, z.record(z.string(), z.unknown()), remedy)).find(isVariant);
  if (variant) {
    const [key, value] = variant;
    throw new Error(
      `${folder} uses ${VARIANT_NAMES.get(key) ?? 'more than plain LoRA'} (${key}: ${JSON.stringify(value).slice(0, 60)}), which cannot be applied here; merge it into its base with PEFT, and import that.`,
    );
  }
  const settings = await readJson(file, Settings, remedy);
  const rankOf = byPattern(file, settings.rank_pattern, settings.r);
  const alphaOf = byPattern(file, settings.alpha_pattern, settings.lora_alpha);
  const scaling = (size: number, strength: number) => ({
    rank: size,
    scale: strength / (settings.use_rslora ? Math.sqrt(size) : size),
  });
  return {
    base: settings.base_model_name_or_path || undefined,
    usual: scaling(settings.r, settings.lora_alpha),
    of: (module: string) => scaling(rankOf(module), alphaOf(module)),
  };
}
