// The record that a test runs from: a new one, or a stored one that is checked against the model and the machine.
import path from 'node:path';
import { describeRoute } from '../context/route.ts';
import type { JobContext } from '../jobs/events.ts';
import { counted } from '../wording.ts';
import { statOf } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { casesLeft } from './grid.ts';
import { prepareTest, type Prepared } from './prepare.ts';
import { testsIn, type TestRecord } from './record.ts';
import type { TestRequest } from './request.ts';

export interface ReadyTest {
  readonly record: TestRecord;
  readonly prepared: Prepared;
}

export async function newTest(workspace: Workspace, asked: TestRequest, context: JobContext): Promise<ReadyTest> {
  const prepared = await prepareTest(workspace, asked, context);
  const { fingerprint, grid, windows } = prepared;
  // It may be resumed from another folder.
  const isPath = (await statOf(asked.model)) !== undefined;
  const model = isPath ? path.resolve(asked.model) : asked.model;
  const files = asked.files?.map((file) => path.resolve(file));
  const record = {
    title: isPath ? path.basename(model) : model,
    created: new Date().toISOString(),
    request: { ...asked, model, files, lengths: grid.lengths },
    fingerprint,
    grid,
    routes: windows.map(({ route }) => route),
    trials: [],
  };
  return { record, prepared };
}

/** Nothing if the test is complete. */
export async function resumedTest(
  workspace: Workspace,
  test: string,
  context: JobContext,
): Promise<ReadyTest | undefined> {
  const stored = await testsIn(workspace).open(test);
  const next = casesLeft(stored.grid, stored.trials)[0];
  if (!next) return undefined;
  const prepared = await prepareTest(workspace, stored.request, context);
  if (prepared.fingerprint !== stored.fingerprint)
    throw new Error(`The model or the documents of ${test} have changed since it began; start a new test.`);

  // With other memory the planner may choose other routes, and one column of the map must not mix two.
  const open = stored.grid.lengths.indexOf(next.length);
  const routes = [...stored.routes.slice(0, open), ...prepared.windows.slice(open).map(({ route }) => route)];
  const [now, then] = [routes[open], stored.routes[open]].map((route) => route && describeRoute(route));
  const trials = stored.trials.filter(({ length }) => now === then || length !== next.length);
  if (trials.length < stored.trials.length)
    context.report({
      kind: 'notice',
      message: `${counted(next.length, 'token')} now go by another route, so they start again.`,
    });
  return { record: { ...stored, routes, trials, error: undefined }, prepared };
}
