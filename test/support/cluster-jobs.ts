// Stands in for the cluster: writes the output that a job would have left, from a run that was trained here.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { checksumOf } from '../../electron/lab/cluster/job-folder.ts';
import { exportPeft } from '../../electron/lab/export/peft-task.ts';

export const readJsonIn = (...file) => JSON.parse(readFileSync(path.join(...file), 'utf8'));

export const readLinesIn = (...file) =>
  readFileSync(path.join(...file), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** `scored` is what `eval` makes of the run on the job's scored rows. */
export async function finishJob(folder, file, run, scored) {
  const output = path.join(folder, 'output');
  const step = `step-${run.resultStep}`;
  const adapterFile = path.join(run.folder, 'checkpoints', step, 'adapter.gguf');
  await exportPeft({
    model: { file, adapterFile, source: 'base', habits: {} },
    out: path.join(output, 'adapters', step),
  });
  copyFileSync(path.join(run.folder, 'metrics.jsonl'), path.join(output, 'metrics.jsonl'));
  const { job, weights } = readJsonIn(folder, 'job.json');
  const { steps, best, resultStep: keptStep, startingLoss, startingScore } = run;
  const outcome = {
    ...{ format: 1, job, weights, device: '2 × CPU (TRL, fp32)', steps, keptStep, best, startingLoss, startingScore },
    validated: readJsonIn(run.folder, 'checkpoints', step, 'state.json').validated,
    scores: { loss: scored.loss, score: scored.score, outputs: scored.rows.map((row) => row.output) },
    adapters: { [step]: await checksumOf(path.join(output, 'adapters', step, 'adapter_model.safetensors')) },
    notices: [],
  };
  writeFileSync(path.join(output, 'outcome.json'), JSON.stringify(outcome));
}
