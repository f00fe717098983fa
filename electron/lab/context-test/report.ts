// A stored test as its user sees it.
import { at, sum } from '../../../native/numbers.ts';
import { describeRoute, type Route } from '../context/route.ts';
import { counted } from '../wording.ts';
import { isLocked } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { TASK_GROUPS } from './catalogue.ts';
import { isSelected, type Grid, type Selection } from './grid.ts';
import { ESTIMATED_LENGTHS } from './prepare.ts';
import { testLock, testsIn, type TestRecord, type Trial } from './record.ts';
import { cutOffShare, heatMapOf, THRESHOLD, verdictOf, type HeatMap, type Verdict } from './scores.ts';

export interface TestReport extends Grid, HeatMap, Verdict {
  readonly test: string;
  /** The model's name. */
  readonly title: string;
  readonly model: string;
  readonly created: string;
  readonly status: 'running' | 'stopped' | 'failed' | 'completed';
  readonly error?: string;
  readonly done: number;
  readonly total: number;
  readonly seed: number;
  readonly threshold: number;
  /** The share of the replies that met their limit on tokens. */
  readonly cutOff: number;
  readonly seconds: number;
  /** What else a reader of the scores should know. */
  readonly remarks: string[];
  /** One for each length. A server has none. */
  readonly routes: (Route & { readonly description: string })[];
}

export type TestSummary =
  | Pick<
      TestReport,
      'test' | 'title' | 'model' | 'created' | 'status' | 'done' | 'total' | 'effectiveLength' | 'headline'
    >
  | { readonly test: string; readonly status: 'unreadable'; readonly error: string };

export async function expectTest(workspace: Workspace, test: string): Promise<void> {
  if (!(await testsIn(workspace).has(test)))
    throw new Error(`There is no test "${test}"; "whetstone context list" shows the tests.`);
}

async function openTest(workspace: Workspace, test: string): Promise<TestRecord> {
  await expectTest(workspace, test);
  return testsIn(workspace).open(test);
}

function remarksOn({ grid, routes, trials }: TestRecord): string[] {
  const descriptions = routes.map(describeRoute);
  const changes = descriptions.flatMap((description, index) =>
    description === descriptions[index - 1] ? [] : `From ${counted(at(grid.lengths, index), 'token')}: ${description}.`,
  );
  const cut = trials.filter(({ cutOff, score }) => cutOff && score < 1).length;
  return [
    ...(routes.length > 0 ? changes : [ESTIMATED_LENGTHS]),
    ...(cut > 0 ? [`${cut} of the replies that lost points met their limit on tokens.`] : []),
    ...(TASK_GROUPS.ruler.every((task) => grid.tasks.includes(task))
      ? []
      : ["The bar was set on all of RULER's tasks, so a length found on some of them is only a guide."]),
  ];
}

export async function showTest(workspace: Workspace, test: string): Promise<TestReport> {
  // Asked first, so that a test that ends just now is not taken for one that was stopped.
  const isRunning = await isLocked(testLock(workspace, test));
  return reportOf(test, await openTest(workspace, test), isRunning);
}

export function reportOf(test: string, record: TestRecord, isRunning: boolean): TestReport {
  const { title, created, request, grid, routes, trials, error } = record;
  const map = heatMapOf(grid, trials);
  const [done, total] = [trials.length, sum(map.average.map((cell) => cell.total))];
  const status = isRunning ? 'running' : done === total ? 'completed' : error ? 'failed' : 'stopped';
  return {
    ...{ test, title, model: request.model, created, status, error, done, total },
    ...verdictOf(map.average),
    ...grid,
    ...map,
    seed: request.seed,
    threshold: THRESHOLD,
    cutOff: cutOffShare(trials),
    remarks: remarksOn(record),
    seconds: sum(trials.map(({ seconds }) => seconds)),
    routes: routes.map((route) => ({ ...route, description: describeRoute(route) })),
  };
}

export const repliesOf = async (workspace: Workspace, test: string, selection: Selection): Promise<Trial[]> =>
  (await openTest(workspace, test)).trials.filter((trial) => isSelected(trial, selection));

/** The latest first. */
export async function listTests(workspace: Workspace): Promise<TestSummary[]> {
  const summaries: TestSummary[] = [];
  for (const { id: test, error } of await testsIn(workspace).list()) {
    if (error) summaries.push({ test, status: 'unreadable', error });
    else {
      const { title, model, created, status, done, total, effectiveLength, headline } = await showTest(workspace, test);
      summaries.push({ test, title, model, created, status, done, total, effectiveLength, headline });
    }
  }
  return summaries;
}
