// Joins files of rows, and selects among them.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { seededRandom, shuffled } from '../../../../../native/random.ts';
import { wholeRows, type WholeRow } from '../../../datasets/whole-rows.ts';
import { readCorpus } from '../../../documents/library/corpus.ts';
import { passagesOf } from '../../../documents/passages.ts';
import { NoRowsError, UsageError } from '../../../errors.ts';
import { EvalRequest, evaluate } from '../../../evaluation/evaluate.ts';
import { mean } from '../../../evaluation/statistics.ts';
import type { JobContext } from '../../../jobs/events.ts';
import { jsonLine } from '../../../json.ts';
import { isSolved } from '../../../training/rl/signal.ts';
import { counted } from '../../../wording.ts';
import { writeAtomically } from '../../../workspace/files.ts';
import { rowsFile, type Kind, type Site } from './kind.ts';
import { evalKind } from './models.ts';

const whole = z.number().int();
const names = z.array(z.string().min(1)).max(64);
const share = z.number().min(0).max(1);

const FilterStage = z.strictObject({
  data: names.default([]),
  /** Adds the documents' own text as rows of so many tokens. */
  passages: whole.min(16).max(2e6).optional(),
  ...EvalRequest.pick({ documents: true, library: true }).shape,
  /** Rows that ask what a row of these files asks are left out. */
  without: names.default([]),
  tasks: names.min(1).optional(),
  longerThan: whole.min(0).optional(),
  maxLength: whole.min(1).optional(),
  /** How rows are answered to tell the share of their samples that are right. */
  difficulty: EvalRequest.omit({ data: true, limit: true, half: true })
    .extend({ samples: whole.min(1).max(1024).default(4), minSolved: share.default(0), maxSolved: share.default(1) })
    .optional(),
  count: whole.min(1).optional(),
  seed: whole
    .min(0)
    .max(2 ** 31)
    .default(0),
});
type FilterStage = z.infer<typeof FilterStage>;

/** A row, by its place among all that are joined. */
interface Candidate {
  readonly index: number;
  readonly task?: string;
  readonly difficulty?: object;
}

async function* joined(request: FilterStage, { workspace }: Site, context: JobContext): AsyncGenerator<WholeRow> {
  for (const file of request.data) yield* wholeRows(file, context);
  const { passages: length, documents: files, library } = request;
  if (length === undefined) return;
  for (const { text, name } of (await readCorpus(workspace, { files, library }, context)).documents)
    for (const { start, end } of passagesOf(text, length))
      yield {
        fields: { text: text.slice(start, end), task: 'passages', sources: [{ source: name }] },
        task: 'passages',
        length,
      };
}

async function writeChosen(file: string, chosen: readonly Candidate[], rows: AsyncIterable<WholeRow>): Promise<void> {
  const byIndex = new Map(chosen.map((candidate) => [candidate.index, candidate]));
  async function* lines(): AsyncGenerator<string> {
    let index = 0;
    for await (const { fields } of rows) {
      const candidate = byIndex.get(index++);
      if (candidate) yield jsonLine({ ...fields, difficulty: candidate.difficulty ?? fields.difficulty });
    }
  }
  await writeAtomically(file, lines());
}

/** Each task in turn gives one, so that a small task is not drowned. */
function evenly(candidates: readonly Candidate[], { count = Infinity, seed }: FilterStage): Candidate[] {
  const drawn = new Map<string | undefined, number>();
  return shuffled(candidates, seededRandom(seed))
    .map((candidate) => {
      const turn = drawn.get(candidate.task) ?? 0;
      drawn.set(candidate.task, turn + 1);
      return { candidate, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

export const filterKind: Kind<FilterStage> = {
  schema: FilterStage,
  outputs: { rows: 'rows' },
  async expectSound(
    { data, passages, documents, library, longerThan = -1, maxLength = Infinity, difficulty },
    workspace,
  ) {
    if (data.length === 0 && passages === undefined) throw new UsageError('There are no rows to filter; add --data.');
    if ((passages === undefined) !== ((documents ?? library) === undefined))
      throw new UsageError('--passages cuts --documents or a --library into rows; give both, or neither.');
    if (longerThan >= maxLength) throw new UsageError('--longer-than leaves nothing under --max-length; lower it.');
    if (!difficulty) return;
    if (difficulty.minSolved > difficulty.maxSolved)
      throw new UsageError('In --difficulty, min-solved is above max-solved; exchange them.');
    await evalKind.expectSound({ ...difficulty, data: '' }, workspace);
  },
  async make(request, site, context) {
    const { tasks, longerThan = -1, maxLength = Infinity, difficulty } = request;
    const again = () => joined(request, site, { signal: context.signal, report: () => undefined });
    const asked = new Set<string | undefined>();
    for (const file of request.without) for await (const row of wholeRows(file, context)) asked.add(row.question);
    const dropped = new Map<string, number>();
    const drop = (reason: string): void => void dropped.set(reason, (dropped.get(reason) ?? 0) + 1);
    let [candidates, total] = [[] as Candidate[], 0];
    for await (const { question, task, length } of joined(request, site, context)) {
      if (question !== undefined && asked.has(question)) drop('"without"');
      else if (tasks && !tasks.includes(task ?? '')) drop('"tasks"');
      else if (length <= longerThan) drop('"longer-than"');
      else if (length > maxLength) drop('"max-length"');
      else candidates.push({ index: total, task });
      total++;
    }
    if (difficulty && candidates.length > 0) {
      const [{ minSolved, maxSolved, ...scoring }, data] = [difficulty, path.join(site.folder, 'candidates.jsonl')];
      await writeChosen(data, candidates, again());
      const { rows } = await evaluate(
        site.workspace,
        { ...scoring, data, device: site.device ?? scoring.device },
        context,
      );
      await rm(data);
      const byLine = new Map(rows.map((row) => [row.line, row.samples ?? [row]]));
      candidates = candidates.flatMap((candidate, place) => {
        const solved = mean(
          byLine.get(place + 1)?.map(({ reward }) => Number(isSolved(reward, scoring.reward))) ?? [NaN],
        );
        if (solved >= minSolved && solved <= maxSolved)
          return { ...candidate, difficulty: { solved, samples: scoring.samples } };
        drop(Number.isNaN(solved) ? 'having no score' : solved < minSolved ? '"min-solved"' : '"max-solved"');
        return [];
      });
    }
    const reasons = [...dropped].map(([reason, count]) => `${count} by ${reason}`).join(', ');
    if (total === 0) throw new NoRowsError('The stages before it gave no rows to filter; see their notices.');
    if (candidates.length === 0)
      throw new NoRowsError(`All of its ${counted(total, 'row')} are left out (${reasons}); loosen those settings.`);
    const chosen = evenly(candidates, request);
    await writeChosen(rowsFile(site), chosen, again());
    const message = `Kept ${chosen.length} of ${counted(total, 'row')}${reasons && `; left out ${reasons}`}.`;
    context.report({ kind: 'plan', message });
    return { files: { rows: rowsFile(site) }, rows: chosen.length };
  },
};
