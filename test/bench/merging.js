// Two 360M models and their base, merged by us and by mergekit from the same YAML.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { python, realFolder } from '../reference/peers.js';
import { BIN } from '../support/command.js';
import { gigabytes, measure } from './measure.js';

const REPEATS = 3;
/** A run this long is steady enough without repeats. */
const LONG_SECONDS = 30;
const BFLOAT_OUT = { dtype: 'float32', out_dtype: 'bfloat16' };

export function mergingBenchmarks({ whetstone, scratch }) {
  function yamlFile(config) {
    const file = path.join(scratch, 'merge.yaml');
    writeFileSync(file, stringify({ ...config, ...BFLOAT_OUT }, { aliasDuplicateObjects: false }));
    return file;
  }

  /** SmolLM2-360M has one tuned release. The other is made from its change, thinned and reversed, so that signs clash. */
  async function family() {
    const base = await realFolder('HuggingFaceTB/SmolLM2-360M');
    const tuned = await realFolder('HuggingFaceTB/SmolLM2-360M-Instruct');
    const models = [{ model: tuned, parameters: { weight: -0.7, density: 0.9 } }];
    const config = { merge_method: 'dare_linear', base_model: base, models };
    const { path: other } = await whetstone.json('merge', yamlFile(config), '--out', path.join(scratch, 'other'));
    return { base, tuned: [tuned, other] };
  }

  async function median(program, words) {
    const [out, runs] = [path.join(scratch, 'merged'), []];
    for (let repeat = 0; repeat < REPEATS && !(runs[0]?.seconds > LONG_SECONDS); repeat++) {
      runs.push(await measure(program, [...words, out], { env: whetstone.env }));
      rmSync(out, { recursive: true });
    }
    const middle = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];
    return { seconds: middle('seconds'), peakBytes: middle('peakBytes') };
  }

  return {
    async merge() {
      console.log('Two 360M models and their base, in float32 with bfloat16 out');
      const { base, tuned } = await family();
      const models = (parameters) => tuned.map((model) => ({ model, parameters }));
      for (const config of [
        { merge_method: 'linear', models: models({ weight: 0.5 }) },
        { merge_method: 'ties', base_model: base, models: models({ weight: 0.5, density: 0.5 }) },
        { merge_method: 'sce', base_model: base, models: models(), parameters: { select_topk: 0.5 } },
      ]) {
        const file = yamlFile(config);
        const ours = await median(process.execPath, [BIN, 'merge', file, '--json', '--out']);
        const theirs = await median(await python(), [path.join(import.meta.dirname, 'mergekit_yaml.py'), file]);
        const described = ({ seconds, peakBytes }) => `${seconds.toFixed(1)} s, ${gigabytes(peakBytes)}`;
        console.log(
          `  ${config.merge_method}: ${described(ours)}; mergekit ${described(theirs)}: ${(theirs.seconds / ours.seconds).toFixed(1)}x the speed, ${(ours.peakBytes / theirs.peakBytes).toFixed(2)}x the memory`,
        );
      }
    },
  };
}
