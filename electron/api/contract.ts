// The one contract between the service and its callers: the window, a browser and the command line.
import { eventIterator, oc, type, type ContractRouterClient } from '@orpc/contract';
import { z } from 'zod';
import type { Distilled } from '../lab/agents/distil/distil.ts';
import { DistilRequest } from '../lab/agents/distil/request.ts';
import { ChatRequest } from '../lab/chat/chat-service.ts';
import { SavedConversation } from '../lab/chat/conversations.ts';
import type { Reply } from '../lab/chat/language-model.ts';
import { ExportJobRequest, type ExportedJob } from '../lab/cluster/export-job.ts';
import { ImportJobRequest, type ImportedJob } from '../lab/cluster/import-job.ts';
import type { TestEstimate } from '../lab/context-test/prepare.ts';
import type { Trial } from '../lab/context-test/record.ts';
import type { TestReport, TestSummary } from '../lab/context-test/report.ts';
import { OneTest, RepliesRequest, TestRequest, WindowsRequest } from '../lab/context-test/request.ts';
import type { RunningTest } from '../lab/context-test/test-service.ts';
import type { WindowTable } from '../lab/context-test/windows.ts';
import { CheckRequest, type DataReport } from '../lab/datasets/check.ts';
import { LongDataRequest, type LongData } from '../lab/datasets/long/long-data.ts';
import { PreviewRequest, type DataPreview } from '../lab/datasets/preview.ts';
import { DeviceChoice, type Diagnosis } from '../lab/devices/compute.ts';
import type { SourceDocument } from '../lab/documents/document.ts';
import { TextRequest } from '../lab/documents/library/corpus.ts';
import { LibraryChange, NewLibrary, OneLibrary, type LibraryDetails } from '../lab/documents/library/libraries.ts';
import { ReadyRequest, type Readiness } from '../lab/documents/library/ready.ts';
import type { LibrarySummary } from '../lab/documents/library/store.ts';
import { PictureRequest, type PagePicture } from '../lab/documents/extract/pdf/page-picture.ts';
import { Answer, type ReadingPlan } from '../lab/documents/asking/answer.ts';
import { AskRequest } from '../lab/documents/asking/request.ts';
import { OneThread, ThreadQuestion, type OpenQuestion, type Thread } from '../lab/documents/threads.ts';
import { CompareRequest, type Comparison } from '../lab/evaluation/compare.ts';
import { ChainsRequest, type PlantedChains } from '../lab/agents/planted/plant-test.ts';
import { WebRequest, type WebStatus } from '../lab/agents/tools/web/setting.ts';
import { PlantRequest, type Planted } from '../lab/documents/memory/plant.ts';
import { EvalRequest, type Evaluation } from '../lab/evaluation/evaluate.ts';
import type { JobEvent } from '../lab/jobs/events.ts';
import type { MemoryUse } from '../lab/jobs/memory-budget.ts';
import { ConfigSource } from '../lab/merging/config-file.ts';
import type { MergeConfig } from '../lab/merging/config.ts';
import { MergeRequest, OneMerge, ScoreRequest, type MergeResult, type MergeSurvey } from '../lab/merging/merge.ts';
import type { MergeScores } from '../lab/merging/scores.ts';
import { ImportRequest, type Library } from '../lab/models/library.ts';
import { ExportRequest, type ExportResult } from '../lab/export/export.ts';
import type { Removal } from '../lab/models/remove.ts';
import type { StoredModel } from '../lab/models/store.ts';
import type { RecipeText } from '../lab/recipes/recipe-file.ts';
import type { RecipeCheck } from '../lab/recipes/staged/outline.ts';
import type { RecipeReport, RecipeSummary } from '../lab/recipes/staged/report.ts';
import { OneRecipe, RecipeChoice, RecipeRequest, RecipeResumption } from '../lab/recipes/staged/request.ts';
import { Reward, type Score } from '../lab/rewards/spec.ts';
import { TryRequest } from '../lab/rewards/try-reward.ts';
import { OneSet, ResumeRequest, SynthRequest } from '../lab/synthesis/request.ts';
import { QuestionsRequest, type QuestionPage, type SetReport, type SetSummary } from '../lab/synthesis/set-report.ts';
import { ReviewRequest, RowsRequest, type SetRows } from '../lab/synthesis/set-rows.ts';
import type { Synthesised } from '../lab/synthesis/set-service.ts';
import type { RunComparison } from '../lab/training/compare-runs.ts';
import { DuplicateRequest } from '../lab/training/duplicate-run.ts';
import type { RunPlan } from '../lab/training/plan-run.ts';
import { Resources, RunName, TrainRequest, type Recipe } from '../lab/training/recipe.ts';
import { ShownGroup, type Signal } from '../lab/training/rl/rollout-record.ts';
import type { RolloutPage } from '../lab/training/rl/rollout-store.ts';
import { BandChoice } from '../lab/training/rl/settings.ts';
import { Preference, type RunResult } from '../lab/training/run-result.ts';
import type { RunReport, RunSummary, RunUpdate } from '../lab/training/run-views.ts';
import { RecordId, type RecordSummary } from '../lab/workspace/titled-records.ts';
import { ServingChange, type ServingStatus } from './openai/server.ts';

export type { DataReport, Evaluation, JobEvent, Library, Recipe, RunReport, RunSummary, RunUpdate, StoredModel };
export type {
  Comparison,
  DataPreview,
  Distilled,
  ExportResult,
  MemoryUse,
  RecipeText,
  RecordSummary,
  RunPlan,
  RunResult,
  SavedConversation,
};
export type { RunningTest, TestEstimate, TestReport, TestSummary, Trial, WindowTable };
export type { QuestionPage, SetReport, SetRows, SetSummary, Synthesised };
export type { SynthMethod } from '../lab/synthesis/request.ts';
export type { Question } from '../lab/synthesis/set-report.ts';
export type { Evidence, Review } from '../lab/synthesis/set-store.ts';
export type { RecipeCheck, RecipeReport, RecipeSummary };
export type { RecipeInput, StageOutline } from '../lab/recipes/staged/outline.ts';
export type { RecipeProblem } from '../lab/recipes/staged/plan.ts';
export type { StageScore } from '../lab/recipes/staged/recipe-store.ts';
export type { StageReport } from '../lab/recipes/staged/report.ts';
export type { Selection } from '../lab/context-test/grid.ts';
export type { Cell } from '../lab/context-test/scores.ts';
export type { WindowOptions } from '../lab/context/route.ts';
export type { ColumnOptions } from '../lab/datasets/example.ts';
export type { Answer, Citation, FileRow, ReadingPlan, Strip } from '../lab/documents/asking/answer.ts';
export type { Mode } from '../lab/documents/asking/request.ts';
export type { LibraryDetails, LibrarySummary, Readiness, SourceDocument };
export type { LibraryFile } from '../lab/documents/library/corpus.ts';
export type { OpenQuestion, PagePicture };
export type { WebStatus };
export type { ExportedJob, ImportedJob };
export type { ServingStatus };
export type { Turn } from '../lab/documents/threads.ts';
export type { MergeConfig, MergeResult, MergeScores, MergeSurvey };
export type { Goal } from '../lab/evaluation/goals.ts';
export type { Difference, Estimate } from '../lab/evaluation/statistics.ts';
export type { Reply, RolloutPage, RunComparison };
export type { Attempt, Check, Part, Reward, Score } from '../lab/rewards/spec.ts';
export type { ShownGroup, ShownReply, Signal, StepRollouts } from '../lab/training/rl/rollout-record.ts';
export type { BandChoice } from '../lab/training/rl/settings.ts';
export type { Metric } from '../lab/training/metrics.ts';
export type { RunDetails } from '../lab/training/run-views.ts';

export interface Overview {
  readonly version: string;
  readonly workspace: string;
  /** The bundled data, for each goal. */
  readonly samples: Readonly<
    Record<NonNullable<Recipe['goal']>, Pick<Recipe, 'data' | 'heldOut' | 'system' | 'maxNewTokens' | 'sftSteps'>>
  >;
}

/** Long work: it yields events, and returns its result. */
const job = <Result>() =>
  eventIterator(
    type<JobEvent>(),
    type<Result>((result) => result),
  );

const name = z.string().min(1);
const OneRun = z.strictObject({ run: name });
const OneConversation = z.strictObject({ id: RecordId });

export const contract = {
  overview: oc.output(type<Overview>()),
  memory: oc.output(type<MemoryUse>()),
  doctor: oc.input(z.strictObject({ device: DeviceChoice.default('auto') })).output(job<Diagnosis>()),
  models: {
    list: oc.output(type<Library>()),
    pull: oc.input(z.strictObject({ name: name.optional(), quant: name.optional() })).output(job<StoredModel>()),
    import: oc.input(ImportRequest).output(job<StoredModel>()),
    remove: oc.input(z.strictObject({ name })).output(type<Removal>()),
    export: oc.input(ExportRequest).output(job<ExportResult>()),
  },
  merges: {
    read: oc.input(ConfigSource).output(type<MergeConfig>()),
    yaml: oc.input(OneMerge).output(type<string>()),
    survey: oc.input(OneMerge).output(job<MergeSurvey>()),
    run: oc.input(MergeRequest).output(job<MergeResult>()),
    score: oc.input(ScoreRequest).output(job<MergeScores>()),
  },
  data: {
    preview: oc.input(PreviewRequest).output(type<DataPreview>()),
    check: oc.input(CheckRequest).output(job<DataReport>()),
    long: oc.input(LongDataRequest).output(job<LongData>()),
  },
  libraries: {
    list: oc.output(type<LibrarySummary[]>()),
    create: oc.input(NewLibrary).output(type<LibrarySummary>()),
    update: oc.input(LibraryChange).output(type<LibrarySummary>()),
    delete: oc.input(OneLibrary).output(type<LibrarySummary>()),
    refresh: oc.input(OneLibrary.extend({ retry: z.boolean().optional() })).output(job<LibraryDetails>()),
    ready: oc.input(ReadyRequest).output(job<Readiness>()),
  },
  documents: {
    picture: oc.input(PictureRequest).output(job<PagePicture>()),
    plant: oc.input(PlantRequest).output(job<Planted>()),
    plantChains: oc.input(ChainsRequest).output(job<PlantedChains>()),
    text: oc.input(TextRequest).output(job<SourceDocument>()),
  },
  runs: {
    describe: oc.input(TrainRequest).output(type<RecipeText>()),
    plan: oc.input(TrainRequest).output(job<RunPlan>()),
    train: oc.input(TrainRequest).output(job<RunReport>()),
    duplicate: oc.input(DuplicateRequest).output(job<RunReport>()),
    compare: oc.input(z.strictObject({ runs: z.tuple([name, name]) })).output(type<RunComparison>()),
    band: oc.input(OneRun.extend({ band: BandChoice })),
    rollouts: oc.input(OneRun.extend({ step: z.number().int().min(0).optional() })).output(type<RolloutPage>()),
    resume: oc.input(OneRun.extend(Resources.shape)).output(job<RunReport>()),
    stop: oc.input(OneRun).output(type<{ wasRunning: boolean }>()),
    finish: oc.input(OneRun),
    rename: oc.input(OneRun.extend({ name: RunName })),
    delete: oc.input(OneRun),
    csv: oc.input(OneRun).output(type<string>()),
    result: oc.input(OneRun).output(job<RunResult>()),
    prefer: oc.input(OneRun.extend({ preferences: z.record(z.string().regex(/^\d+$/), Preference) })),
    list: oc.output(type<{ runs: RunSummary[] }>()),
    show: oc.input(OneRun).output(type<RunReport>()),
    watch: oc.input(OneRun).output(eventIterator(type<RunUpdate>())),
  },
  cluster: {
    export: oc.input(ExportJobRequest).output(job<ExportedJob>()),
    import: oc.input(ImportJobRequest).output(job<ImportedJob>()),
  },
  rewards: {
    signal: oc
      .input(z.strictObject({ groups: z.array(ShownGroup).min(1), reward: Reward.optional() }))
      .output(type<Signal>()),
    try: oc.input(TryRequest).output(job<Score[]>()),
  },
  reading: {
    plan: oc.input(AskRequest).output(job<ReadingPlan>()),
    ask: oc.input(AskRequest).output(job<Answer>()),
    csv: oc.input(z.strictObject({ answer: Answer })).output(type<string>()),
  },
  web: {
    status: oc.output(type<WebStatus>()),
    turnOn: oc.input(WebRequest).output(type<WebStatus>()),
    turnOff: oc.output(type<WebStatus>()),
  },
  threads: {
    list: oc.input(OneThread.pick({ library: true })).output(type<RecordSummary[]>()),
    open: oc.input(OneThread).output(type<Thread>()),
    delete: oc.input(OneThread),
    ask: oc.input(ThreadQuestion),
    follow: oc.input(OneThread).output(job<undefined>()),
    stop: oc.input(OneThread),
    reading: oc.output(type<OpenQuestion[]>()),
    interrupted: oc.output(type<OpenQuestion[]>()),
  },
  context: {
    plan: oc.input(WindowsRequest).output(job<WindowTable>()),
    estimate: oc.input(TestRequest).output(job<TestEstimate>()),
    test: oc.input(TestRequest).output(job<TestReport>()),
    resume: oc.input(OneTest).output(job<TestReport>()),
    stop: oc.input(OneTest).output(type<{ wasRunning: boolean }>()),
    delete: oc.input(OneTest),
    running: oc.output(type<RunningTest[]>()),
    list: oc.output(type<{ tests: TestSummary[] }>()),
    show: oc.input(OneTest).output(type<TestReport>()),
    replies: oc.input(RepliesRequest).output(type<Trial[]>()),
  },
  questions: {
    synth: oc.input(SynthRequest).output(job<Synthesised>()),
    resume: oc.input(ResumeRequest).output(job<Synthesised>()),
    stop: oc.input(OneSet).output(type<{ wasRunning: boolean }>()),
    delete: oc.input(OneSet),
    list: oc.output(type<{ sets: SetSummary[] }>()),
    show: oc.input(OneSet).output(type<SetReport>()),
    page: oc.input(QuestionsRequest).output(type<QuestionPage>()),
    review: oc.input(ReviewRequest),
    rows: oc.input(RowsRequest).output(type<SetRows>()),
  },
  recipes: {
    builtIn: oc.output(type<{ recipes: RecipeCheck[] }>()),
    print: oc.input(RecipeChoice).output(type<{ yaml: string }>()),
    check: oc.input(RecipeRequest).output(type<RecipeCheck>()),
    run: oc.input(RecipeRequest).output(job<RecipeReport>()),
    resume: oc.input(RecipeResumption).output(job<RecipeReport>()),
    stop: oc.input(OneRecipe).output(type<{ wasRunning: boolean }>()),
    delete: oc.input(OneRecipe),
    list: oc.output(type<{ recipes: RecipeSummary[] }>()),
    show: oc.input(OneRecipe).output(type<RecipeReport>()),
  },
  evaluate: oc.input(EvalRequest).output(job<Evaluation>()),
  compare: oc.input(CompareRequest).output(job<Comparison>()),
  distil: oc.input(DistilRequest).output(job<Distilled>()),
  chat: oc.input(ChatRequest).output(job<Reply>()),
  serving: {
    status: oc.output(type<ServingStatus>()),
    change: oc.input(ServingChange).output(type<ServingStatus>()),
  },
  conversations: {
    list: oc.output(type<RecordSummary[]>()),
    open: oc.input(OneConversation).output(type<SavedConversation>()),
    save: oc.input(SavedConversation),
    delete: oc.input(OneConversation),
  },
};

/** The first argument of a call. */
export type InputOf<Call extends (...args: never[]) => unknown> = Parameters<Call>[0];

export type Api = ContractRouterClient<typeof contract>;
export type { StrategyName, ToolName } from '../lab/agents/settings.ts';
export type { Ending, Research, TraceEntry } from '../lab/agents/trace.ts';
