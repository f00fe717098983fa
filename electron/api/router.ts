// What each call of the contract does.
import { implement } from '@orpc/server';
import { distil } from '../lab/agents/distil/distil.ts';
import { plantTest } from '../lab/agents/planted/plant-test.ts';
import { turnWebOff, turnWebOn, webStatus } from '../lab/agents/tools/web/setting.ts';
import type { ChatService } from '../lab/chat/chat-service.ts';
import { conversationsIn } from '../lab/chat/conversations.ts';
import { exportJob } from '../lab/cluster/export-job.ts';
import { importJob } from '../lab/cluster/import-job.ts';
import { estimateOf, prepareTest } from '../lab/context-test/prepare.ts';
import { listTests, repliesOf, showTest } from '../lab/context-test/report.ts';
import type { ContextTestService } from '../lab/context-test/test-service.ts';
import { planWindows } from '../lab/context-test/windows.ts';
import { checkData } from '../lab/datasets/check.ts';
import { makeLongData } from '../lab/datasets/long/long-data.ts';
import { previewData } from '../lab/datasets/preview.ts';
import { diagnose } from '../lab/devices/compute.ts';
import { ask, planQuestion } from '../lab/documents/asking/ask.ts';
import { answerCsv } from '../lab/documents/asking/spreadsheet.ts';
import { pagePicture } from '../lab/documents/extract/pdf/page-picture.ts';
import { documentText } from '../lab/documents/library/corpus.ts';
import { createLibrary, deleteLibrary, refreshLibrary, updateLibrary } from '../lab/documents/library/libraries.ts';
import { makeReady } from '../lab/documents/library/ready.ts';
import { listLibraries } from '../lab/documents/library/store.ts';
import { plant } from '../lab/documents/memory/plant.ts';
import type { ThreadService } from '../lab/documents/thread-service.ts';
import { threadsIn } from '../lab/documents/threads.ts';
import { compareModels } from '../lab/evaluation/compare.ts';
import { evaluate } from '../lab/evaluation/evaluate.ts';
import { exportModel } from '../lab/export/export.ts';
import { VERSION } from '../lab/installation.ts';
import { memoryUse } from '../lab/jobs/memory-budget.ts';
import { configYaml, readConfig } from '../lab/merging/config-file.ts';
import { mergeModels, scoreMerge, surveyMerge } from '../lab/merging/merge.ts';
import { CATALOGUE } from '../lab/models/catalogue.ts';
import { pullModel } from '../lab/models/install.ts';
import { describeLibrary, importFromDisk } from '../lab/models/library.ts';
import { removeModel } from '../lab/models/remove.ts';
import { describeRecipe } from '../lab/recipes/recipe-file.ts';
import { SAMPLES } from '../lab/recipes/samples.ts';
import { builtInRecipes, checkRecipe, recipeText } from '../lab/recipes/staged/outline.ts';
import type { RecipeService } from '../lab/recipes/staged/recipe-service.ts';
import { listRecipes, showRecipe } from '../lab/recipes/staged/report.ts';
import { tryReward } from '../lab/rewards/try-reward.ts';
import { listSets, pageOf, reportOf } from '../lab/synthesis/set-report.ts';
import { reviewQuestion, writeRows } from '../lab/synthesis/set-rows.ts';
import type { SetService } from '../lab/synthesis/set-service.ts';
import { compareRuns } from '../lab/training/compare-runs.ts';
import { deleteRun, metricsCsv, renameRun } from '../lab/training/manage-runs.ts';
import { planRecipe } from '../lab/training/plan-run.ts';
import { requestBand } from '../lab/training/rl/band-changes.ts';
import { readRollouts } from '../lab/training/rl/rollout-store.ts';
import { judgeSignal } from '../lab/training/rl/signal.ts';
import { savePreferences } from '../lab/training/run-result.ts';
import { openRun, runPlace } from '../lab/training/run-store.ts';
import { listRuns, showRun, watchRun } from '../lab/training/run-views.ts';
import type { TrainingService } from '../lab/training/training-service.ts';
import type { Workspace } from '../lab/workspace/workspace.ts';
import { contract } from './contract.ts';
import { toApiError } from './failures.ts';
import type { OpenAiServer } from './openai/server.ts';
import { streamJob } from './stream-job.ts';

interface Services {
  readonly training: TrainingService;
  readonly chat: ChatService;
  readonly threads: ThreadService;
  readonly tests: ContextTestService;
  readonly sets: SetService;
  readonly recipes: RecipeService;
  readonly openai: OpenAiServer;
}

export function createRouter(
  workspace: Workspace,
  { training, chat, threads, tests, sets, recipes, openai }: Services,
) {
  const api = implement(contract).use(async ({ next }) => {
    try {
      return await next();
    } catch (error) {
      throw toApiError(error);
    }
  });
  return {
    overview: api.overview.handler(() => ({ version: VERSION, workspace: workspace.root, samples: SAMPLES })),
    memory: api.memory.handler(memoryUse),
    doctor: api.doctor.handler(({ input, signal }) =>
      streamJob(signal, (job) => diagnose(workspace, input.device, job)),
    ),
    models: {
      list: api.models.list.handler(() => describeLibrary(workspace)),
      pull: api.models.pull.handler(({ input, signal }) =>
        streamJob(signal, (job) => pullModel(workspace, input.name ?? CATALOGUE.default, input.quant, job)),
      ),
      import: api.models.import.handler(({ input, signal }) =>
        streamJob(signal, (job) => importFromDisk(workspace, input, job)),
      ),
      remove: api.models.remove.handler(({ input }) => removeModel(workspace, input.name)),
      export: api.models.export.handler(({ input, signal }) =>
        streamJob(signal, (job) => exportModel(workspace, input, job)),
      ),
    },
    merges: {
      read: api.merges.read.handler(({ input }) => readConfig(input)),
      yaml: api.merges.yaml.handler(({ input }) => configYaml(input.config)),
      survey: api.merges.survey.handler(({ input, signal }) =>
        streamJob(signal, (job) => surveyMerge(workspace, input.config, job)),
      ),
      run: api.merges.run.handler(({ input, signal }) =>
        streamJob(signal, (job) => mergeModels(workspace, input, job)),
      ),
      score: api.merges.score.handler(({ input, signal }) =>
        streamJob(signal, (job) => scoreMerge(workspace, input, job)),
      ),
    },
    data: {
      preview: api.data.preview.handler(({ input }) => previewData(input)),
      check: api.data.check.handler(({ input, signal }) =>
        streamJob(signal, (job) => checkData(workspace, input, job)),
      ),
      long: api.data.long.handler(({ input, signal }) =>
        streamJob(signal, (job) => makeLongData(workspace, input, job)),
      ),
    },
    libraries: {
      list: api.libraries.list.handler(() => listLibraries(workspace)),
      create: api.libraries.create.handler(({ input }) => createLibrary(workspace, input)),
      update: api.libraries.update.handler(({ input }) => updateLibrary(workspace, input)),
      delete: api.libraries.delete.handler(async ({ input }) => {
        await threads.removeAll(input.library);
        return deleteLibrary(workspace, input.library);
      }),
      refresh: api.libraries.refresh.handler(({ input, signal }) =>
        streamJob(signal, (job) => refreshLibrary(workspace, input.library, job, input.retry)),
      ),
      ready: api.libraries.ready.handler(({ input, signal }) =>
        streamJob(signal, (job) => makeReady(workspace, input, job)),
      ),
    },
    documents: {
      picture: api.documents.picture.handler(({ input, signal }) =>
        streamJob(signal, (job) => pagePicture(workspace, input, job)),
      ),
      plant: api.documents.plant.handler(({ input, signal }) =>
        streamJob(signal, (job) => plant(workspace, input, job)),
      ),
      plantChains: api.documents.plantChains.handler(({ input, signal }) =>
        streamJob(signal, (job) => plantTest(workspace, input, job)),
      ),
      text: api.documents.text.handler(({ input, signal }) =>
        streamJob(signal, (job) => documentText(workspace, input, job)),
      ),
    },
    runs: {
      describe: api.runs.describe.handler(({ input }) => describeRecipe(input)),
      plan: api.runs.plan.handler(({ input, signal }) => streamJob(signal, (job) => planRecipe(workspace, input, job))),
      train: api.runs.train.handler(({ input, signal }) => streamJob(signal, (job) => training.start(input, job))),
      duplicate: api.runs.duplicate.handler(({ input, signal }) =>
        streamJob(signal, (job) => training.duplicate(input, job)),
      ),
      compare: api.runs.compare.handler(({ input }) => compareRuns(workspace, input.runs)),
      band: api.runs.band.handler(async ({ input }) => requestBand(await openRun(workspace, input.run), input.band)),
      rollouts: api.runs.rollouts.handler(async ({ input }) =>
        readRollouts(await runPlace(workspace, input.run), input.step),
      ),
      resume: api.runs.resume.handler(({ input: { run, ...resources }, signal }) =>
        streamJob(signal, (job) => training.resume(run, resources, job)),
      ),
      stop: api.runs.stop.handler(({ input }) => training.stop(input.run)),
      finish: api.runs.finish.handler(({ input, signal }) => training.finish(input.run, signal)),
      rename: api.runs.rename.handler(({ input }) => renameRun(workspace, input.run, input.name)),
      delete: api.runs.delete.handler(({ input }) => deleteRun(workspace, input.run)),
      csv: api.runs.csv.handler(async ({ input }) => metricsCsv((await showRun(workspace, input.run)).metrics)),
      result: api.runs.result.handler(({ input, signal }) =>
        streamJob(signal, (job) => training.result(input.run, job)),
      ),
      prefer: api.runs.prefer.handler(async ({ input }) =>
        savePreferences(await openRun(workspace, input.run), input.preferences),
      ),
      list: api.runs.list.handler(async () => ({ runs: await listRuns(workspace) })),
      show: api.runs.show.handler(({ input }) => showRun(workspace, input.run)),
      watch: api.runs.watch.handler(async function* ({ input, signal }) {
        try {
          yield* watchRun(workspace, input.run, signal ?? new AbortController().signal);
        } catch (error) {
          throw toApiError(error);
        }
      }),
    },
    cluster: {
      export: api.cluster.export.handler(({ input, signal }) =>
        streamJob(signal, (job) => exportJob(workspace, input, job)),
      ),
      import: api.cluster.import.handler(({ input, signal }) =>
        streamJob(signal, (job) => importJob(workspace, input, job)),
      ),
    },
    rewards: {
      signal: api.rewards.signal.handler(({ input }) => judgeSignal(input.groups, input.reward)),
      try: api.rewards.try.handler(({ input, signal }) => streamJob(signal, (job) => tryReward(workspace, input, job))),
    },
    reading: {
      plan: api.reading.plan.handler(({ input, signal }) =>
        streamJob(signal, (job) => planQuestion(workspace, input, job)),
      ),
      ask: api.reading.ask.handler(({ input, signal }) => streamJob(signal, (job) => ask(workspace, input, job))),
      csv: api.reading.csv.handler(({ input }) => answerCsv(input.answer)),
    },
    web: {
      status: api.web.status.handler(() => webStatus(workspace)),
      turnOn: api.web.turnOn.handler(({ input, signal }) => turnWebOn(workspace, input.address, signal)),
      turnOff: api.web.turnOff.handler(() => turnWebOff(workspace)),
    },
    threads: {
      list: api.threads.list.handler(({ input }) => threadsIn(workspace, input.library).list()),
      open: api.threads.open.handler(({ input }) => threadsIn(workspace, input.library).open(input.thread)),
      delete: api.threads.delete.handler(({ input }) => threads.remove(input)),
      ask: api.threads.ask.handler(({ input }) => threads.ask(input)),
      follow: api.threads.follow.handler(({ input, signal }) => streamJob(signal, (job) => threads.follow(input, job))),
      stop: api.threads.stop.handler(({ input }) => threads.stop(input)),
      reading: api.threads.reading.handler(() => threads.reading()),
      interrupted: api.threads.interrupted.handler(() => threads.interrupted()),
    },
    context: {
      plan: api.context.plan.handler(({ input, signal }) =>
        streamJob(signal, (job) => planWindows(workspace, input, job)),
      ),
      estimate: api.context.estimate.handler(({ input, signal }) =>
        streamJob(signal, async (job) => estimateOf(await prepareTest(workspace, input, job))),
      ),
      test: api.context.test.handler(({ input, signal }) => streamJob(signal, (job) => tests.start(input, job))),
      resume: api.context.resume.handler(({ input, signal }) =>
        streamJob(signal, (job) => tests.resume(input.test, job)),
      ),
      stop: api.context.stop.handler(({ input }) => tests.stop(input.test)),
      delete: api.context.delete.handler(({ input, signal }) => tests.remove(input.test, signal)),
      running: api.context.running.handler(() => tests.running()),
      list: api.context.list.handler(async () => ({ tests: await listTests(workspace) })),
      show: api.context.show.handler(({ input }) => showTest(workspace, input.test)),
      replies: api.context.replies.handler(({ input: { test, ...selection } }) =>
        repliesOf(workspace, test, selection),
      ),
    },
    questions: {
      synth: api.questions.synth.handler(({ input, signal }) => streamJob(signal, (job) => sets.start(input, job))),
      resume: api.questions.resume.handler(({ input, signal }) => streamJob(signal, (job) => sets.resume(input, job))),
      stop: api.questions.stop.handler(({ input }) => sets.stop(input.set)),
      delete: api.questions.delete.handler(({ input, signal }) => sets.remove(input.set, signal)),
      list: api.questions.list.handler(async () => ({ sets: await listSets(workspace) })),
      show: api.questions.show.handler(({ input }) => reportOf(workspace, input.set)),
      page: api.questions.page.handler(({ input }) => pageOf(workspace, input)),
      review: api.questions.review.handler(({ input }) => reviewQuestion(workspace, input)),
      rows: api.questions.rows.handler(({ input }) => writeRows(workspace, input)),
    },
    recipes: {
      builtIn: api.recipes.builtIn.handler(async () => ({ recipes: await builtInRecipes(workspace) })),
      print: api.recipes.print.handler(async ({ input }) => ({ yaml: await recipeText(input) })),
      check: api.recipes.check.handler(({ input }) => checkRecipe(workspace, input)),
      run: api.recipes.run.handler(({ input, signal }) => streamJob(signal, (job) => recipes.start(input, job))),
      resume: api.recipes.resume.handler(({ input, signal }) => streamJob(signal, (job) => recipes.resume(input, job))),
      stop: api.recipes.stop.handler(({ input }) => recipes.stop(input.recipe)),
      delete: api.recipes.delete.handler(({ input, signal }) => recipes.remove(input.recipe, signal)),
      list: api.recipes.list.handler(async () => ({ recipes: await listRecipes(workspace) })),
      show: api.recipes.show.handler(({ input }) => showRecipe(workspace, input.recipe)),
    },
    distil: api.distil.handler(({ input, signal }) => streamJob(signal, (job) => distil(workspace, input, job))),
    evaluate: api.evaluate.handler(({ input, signal }) => streamJob(signal, (job) => evaluate(workspace, input, job))),
    compare: api.compare.handler(({ input, signal }) =>
      streamJob(signal, (job) => compareModels(workspace, input, job)),
    ),
    chat: api.chat.handler(({ input, signal }) => streamJob(signal, (job) => chat.reply(input, job))),
    serving: {
      status: api.serving.status.handler(() => openai.status()),
      change: api.serving.change.handler(({ input }) => openai.change(input)),
    },
    conversations: {
      list: api.conversations.list.handler(() => conversationsIn(workspace).list()),
      open: api.conversations.open.handler(({ input }) => conversationsIn(workspace).open(input.id)),
      save: api.conversations.save.handler(({ input }) => conversationsIn(workspace).save(input.id, input)),
      delete: api.conversations.delete.handler(({ input }) => conversationsIn(workspace).remove(input.id)),
    },
  };
}
