// Writes a job's rows as the very tokens, masks and batches that training here would use.
import type { Sequence } from '../../../native/model/token-tree.ts';
import type { RetunedRope } from '../../../native/model/retuned-rope.ts';
import { opensReasoning } from '../chat/reply-text.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import type { Item } from '../datasets/encode.ts';
import type { JobContext } from '../jobs/events.ts';
import { streamedJsonLines } from '../json.ts';
import type { Question } from '../training/rl/questions.ts';
import { outlineOf, syllabusOf } from '../training/rl/reinforcement.ts';
import { isRl } from '../training/rl/settings.ts';
import { endsStage, stagesOf } from '../training/run-record.ts';
import { isAskedFor } from '../training/checkpoints.ts';
import { readRun, type Run } from '../training/run-store.ts';
import { askedLength } from '../training/stage-settings.ts';
import { lessonPlanOf } from '../training/supervised.ts';
import { validationInterval } from '../training/training-loop.ts';
import { writeAtomically } from '../workspace/files.ts';
import { jobFile, type JobFile } from './job-folder.ts';
import { scoredRowsOf } from './scored-rows.ts';
import { reinforcementSteps, supervisedSteps } from './steps.ts';
import { TokenNotes } from './token-notes.ts';

interface JobData {
  readonly place: Omit<Run, 'record'>;
  /** A GGUF, which needs no weights. */
  readonly base: string;
  /** That of the adapter that the job starts from. */
  readonly inherited?: RetunedRope;
  readonly out: string;
}

type Asked = Pick<Question, 'question' | 'reference' | 'maxNewTokens'> & { readonly prompt: Int32Array };

async function planOf(run: Run, vocabulary: Vocabulary, context: JobContext) {
  const { recipe } = run.record;
  if (isRl(recipe.method)) {
    const syllabus = await syllabusOf(run, vocabulary, context);
    const { training, validation, totalSteps } = syllabus;
    const [outline, steps] = [outlineOf(syllabus, vocabulary), reinforcementSteps(syllabus)];
    return { training, validation, totalSteps, outline, steps, questions: { training, validation } };
  }
  const { batches, ...plan } = await lessonPlanOf(run, vocabulary, context);
  return { ...plan, totalSteps: batches.totalSteps, steps: supervisedSteps(batches, recipe), questions: undefined };
}

function* mapped<From, To>(items: Iterable<From>, change: (item: From) => To): Generator<To> {
  for (const item of items) yield change(item);
}

export async function writeJobData({ place, base, inherited, out }: JobData, context: JobContext) {
  const run = await readRun(place);
  const { recipe } = run.record;
  const reach = Math.max(askedLength(recipe) ?? 0, inherited?.trainedLength ?? 0);
  await using vocabulary = await Vocabulary.open(base, { useGpu: false }, reach);
  const { training, validation, totalSteps, outline, steps, questions } = await planOf(run, vocabulary, context);
  run.record.phases = outline.phases;

  context.report({ kind: 'progress', label: 'Writing the job' });
  const notes = new TokenNotes(vocabulary);
  const write = <Row>(file: JobFile, rows: Iterable<Row>, asLine: (row: Row) => object): Promise<void> =>
    writeAtomically(jobFile(out, file), streamedJsonLines(mapped(rows, asLine)), context.signal);
  const withLabels = ({ line, sequences }: Pick<Item, 'line' | 'sequences'>) => ({
    line,
    sequences: sequences.map((sequence) => notes.labelled(sequence)),
  });
  const posed = ({ prompt, question, reference, maxNewTokens }: Asked) => ({
    prompt: notes.ids(prompt),
    opensReasoning: opensReasoning(vocabulary, prompt),
    ...{ question, reference, maxNewTokens },
  });
  const asPrompt = (row: Question) => ({
    line: row.line,
    task: row.task,
    ...posed({ ...row, prompt: row.largestCall.prompt }),
  });

  const places = new Map<Sequence, number>();
  const placeOf = (sequence: Sequence): number => places.get(sequence) ?? places.set(sequence, places.size).size - 1;
  const ropeBaseAt = (step: number): number | undefined =>
    outline.stretches.findLast(({ firstStep, ropeBase }) => ropeBase && firstStep <= step)?.ropeBase ??
    recipe.ropeBase ??
    inherited?.base;
  await write('steps', steps, ({ step, ...content }) => ({
    step,
    ...content,
    ...('sequences' in content && { sequences: content.sequences.map(placeOf) }),
    ropeBase: ropeBaseAt(step),
    isCheck: step % validationInterval(recipe, totalSteps) === 0 || step === totalSteps || endsStage(run.record, step),
    isKept: isAskedFor(run, step),
  }));
  await write('sequences', places.keys(), (sequence) => notes.labelled(sequence));
  await write('prompts', questions?.training ?? [], asPrompt);
  await (questions ? write('validation', questions.validation, asPrompt) : write('validation', validation, withLabels));

  const { rows, maxNewTokens } = await scoredRowsOf(run, validation, vocabulary);
  await write('scoredRows', rows, ({ example }) => example);
  await write('scored', rows, ({ example: { line }, sequences, asked }) => ({
    ...withLabels({ line, sequences }),
    ...(asked &&
      posed({
        ...asked,
        maxNewTokens: Math.max(1, Math.min(maxNewTokens, vocabulary.contextLength - asked.prompt.length)),
      })),
  }));
  await writeAtomically(jobFile(out, 'tokens'), JSON.stringify(notes.summary()));
  return {
    totalSteps,
    rows: { training: training.length, validation: validation.length },
    phases: outline.phases,
    stretches: [...outline.stretches],
    startingRopeBase: inherited?.base,
    /** Before the last stage a model lacks the length that was asked for. */
    bestFromStep: stagesOf(run.record).at(-1)?.firstStep ?? 1,
    scoring: { rows: rows.length, maxNewTokens },
  };
}
