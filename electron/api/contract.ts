// The one contract between the service and its callers: the window, a browser and the command line.
import { eventIterator, oc, type, type ContractRouterClient } from '@orpc/contract';
import { z } from 'zod';
import { ChatRequest } from '../lab/chat/chat-service.ts';
import type { Reply } from '../lab/chat/language-model.ts';
import { CheckRequest, type DataReport } from '../lab/datasets/check.ts';
import { DeviceChoice, type Diagnosis } from '../lab/devices/compute.ts';
import { EvalRequest, type Evaluation } from '../lab/evaluation/evaluate.ts';
import type { JobEvent } from '../lab/jobs/events.ts';
import { ImportRequest, type Library } from '../lab/models/library.ts';
import { ExportRequest, type ExportResult } from '../lab/export/export.ts';
import type { Removal } from '../lab/models/remove.ts';
import type { StoredModel } from '../lab/models/store.ts';
import { Recipe, Resources } from '../lab/training/recipe.ts';
import type { RunReport, RunSummary, RunUpdate } from '../lab/training/run-views.ts';

export type { DataReport, Evaluation, JobEvent, Library, Recipe, RunReport, RunSummary, RunUpdate, StoredModel };
export type { Metric } from '../lab/training/metrics.ts';
export type { RunDetails } from '../lab/training/run-views.ts';

export interface Overview {
  readonly version: string;
  readonly workspace: string;
  readonly sampleData: string;
  readonly sampleTest: string;
}

/** Long work: it yields events, and returns its result. */
const job = <Result>() =>
  eventIterator(
    type<JobEvent>(),
    type<Result>((result) => result),
  );

const name = z.string().min(1);
const OneRun = z.strictObject({ run: name });

export const contract = {
  overview: oc.output(type<Overview>()),
  doctor: oc.input(z.strictObject({ device: DeviceChoice.default('auto') })).output(job<Diagnosis>()),
  models: {
    list: oc.output(type<Library>()),
    pull: oc.input(z.strictObject({ name: name.optional(), quant: name.optional() })).output(job<StoredModel>()),
    import: oc.input(ImportRequest).output(job<StoredModel>()),
    remove: oc.input(z.strictObject({ name })).output(type<Removal>()),
    export: oc.input(ExportRequest).output(job<ExportResult>()),
  },
  data: {
    check: oc.input(CheckRequest).output(job<DataReport>()),
  },
  runs: {
    train: oc.input(Recipe).output(job<RunReport>()),
    resume: oc.input(OneRun.extend(Resources.shape)).output(job<RunReport>()),
    stop: oc.input(OneRun).output(type<{ wasRunning: boolean }>()),
    list: oc.output(type<{ runs: RunSummary[] }>()),
    show: oc.input(OneRun).output(type<RunReport>()),
    watch: oc.input(OneRun).output(eventIterator(type<RunUpdate>())),
  },
  evaluate: oc.input(EvalRequest).output(job<Evaluation>()),
  chat: oc.input(ChatRequest).output(job<Reply>()),
};

export type Api = ContractRouterClient<typeof contract>;
