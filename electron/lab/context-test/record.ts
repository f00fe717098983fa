// A test as it is stored: what was asked for, and every reply so far.
import path from 'node:path';
import { z } from 'zod';
import { Route } from '../context/route.ts';
import { TitledRecords } from '../workspace/titled-records.ts';
import { contextTestsFolder, type Workspace } from '../workspace/workspace.ts';
import { Case, Grid } from './grid.ts';
import { TestRequest } from './request.ts';

/** One prompt, less its filler, and what came of it. */
export const Trial = Case.extend({
  promptTokens: z.number(),
  question: z.string(),
  wanted: z.array(z.string()),
  reply: z.string(),
  cutOff: z.boolean(),
  score: z.number().min(0).max(1),
  seconds: z.number(),
});
export type Trial = z.infer<typeof Trial>;

const TestRecord = z.object({
  title: z.string(),
  created: z.string(),
  request: z.object(TestRequest.shape),
  /** Of the weights and the documents, which must be the same when it resumes. */
  fingerprint: z.string(),
  grid: Grid,
  /** One for each length. A server has none. */
  routes: z.array(Route),
  trials: z.array(Trial),
  error: z.string().optional(),
});
export type TestRecord = z.infer<typeof TestRecord>;

export const testsIn = (workspace: Workspace) => new TitledRecords(contextTestsFolder(workspace), TestRecord);

/** Held while it runs. */
export const testLock = (workspace: Workspace, test: string): string =>
  path.join(contextTestsFolder(workspace), '.locks', test);
