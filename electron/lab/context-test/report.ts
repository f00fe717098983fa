// A stored test as its user sees it.
import { sum } from '../../../native/numbers.ts';
import { describeRoute, type Route } from '../context/route.ts';
import { unlessMissing } from '../errors.ts';
import { isLocked } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Grid } from './grid.ts';
import { testLock, testsIn, type TestRecord } from './record.ts';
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
  /** One for each length. A server has none. */
  readonly routes: (Route & { readonly description: string })[];
}

export type TestSummary =
  | Pick<TestReport, 'test' | 'title' | 'model' | 'created' | 'status' | 'done' | 'total' | 'effectiveLength' | 'headline'>
  | { readonly test: string; readonly status: 'unreadable'; readonly error: string };

export async function openTest(workspace: Workspace, test: string): Promise<TestRecord> {
  const record = await unlessMissing(testsIn(workspace).open(test), undefined);
  if (!record) throw new Error(`There is no test "${test}"; "whetstone context list" shows the tests.`);
  return record;
}

export async function showTest(workspace: Workspace, test: string): Promise<TestReport> {
  // Asked first, so that a test that ends just now is not taken for one that was stopped.
  const isRunning = await isLocked(testLock(workspace, test));
  const { title, created, request, grid, routes, trials, error } = await openTest(workspace, test);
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
    seconds: sum(trials.map(({ seconds }) => seconds)),
    routes: routes.map((route) => ({ ...route, description: describeRoute(route) })),
  };
}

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
