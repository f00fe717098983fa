import { EXPORT_TASKS } from '../export/tasks.ts';

/** All work that needs native code. Each is loaded only in the worker that runs it. */
export const TASKS = {
  describeDevice: async () => (await import('../devices/device-tasks.ts')).describeDevice,
  testDevice: async () => (await import('../devices/device-tasks.ts')).testDevice,
  convert: async () => (await import('../models/convert/convert-task.ts')).convertModel,
  readDocument: async () => (await import('../documents/library/read-task.ts')).readDocument,
  indexCorpus: async () => (await import('../documents/search/search.ts')).indexCorpus,
  checkTokens: async () => (await import('../datasets/check-task.ts')).checkWithModel,
  writeLongRows: async () => (await import('../datasets/long/write-task.ts')).writeLongRows,
  train: async () => (await import('../training/train-task.ts')).trainRun,
  plan: async () => (await import('../training/train-task.ts')).planRun,
  evaluate: async () => (await import('../evaluation/evaluate-task.ts')).evaluateModel,
  score: async () => (await import('../rewards/score-task.ts')).scoreAttempts,
  reply: async () => (await import('../chat/reply-task.ts')).reply,
  loadServed: async () => (await import('../serving/tasks.ts')).load,
  complete: async () => (await import('../serving/tasks.ts')).complete,
  embed: async () => (await import('../serving/tasks.ts')).embed,
  drawPage: async () => (await import('../documents/extract/pdf/picture-task.ts')).drawCitedPage,
  ask: async () => (await import('../documents/asking/ask-task.ts')).askCorpus,
  askServer: async () => (await import('../documents/asking/by-server.ts')).askServer,
  distil: async () => (await import('../agents/distil/distil-task.ts')).distilRuns,
  synthesise: async () => (await import('../synthesis/synthesis-task.ts')).synthesise,
  testLength: async () => (await import('../context-test/test-task.ts')).testLength,
  surveyMerge: async () => (await import('../merging/merge-task.ts')).surveyMerge,
  writeMerge: async () => (await import('../merging/merge-task.ts')).writeMerge,
  ...EXPORT_TASKS,
};

export type TaskName = keyof typeof TASKS;
type Task<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;
export type TaskInput<Name extends TaskName> = Parameters<Task<Name>>[0];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<Task<Name>>>;
