import type { Compute } from '../../devices/compute.ts';
import type { JobContext } from '../../jobs/events.ts';
import { claimMemory } from '../../jobs/memory-budget.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Corpus } from '../document.ts';
import { loadCorpus, type CorpusRef } from '../library/corpus.ts';
import { searcherOf } from '../search/search.ts';
import type { Answer } from './answer.ts';
import type { Setting } from './ask.ts';
import { bySearch, bySweep } from './by-evidence.ts';
import { byMemory } from './by-memory.ts';
import { byResearch } from './by-research.ts';
import { byWhole } from './by-whole.ts';
import { compose } from './compose.ts';
import { Coverage } from './coverage.ts';
import type { Findings, Inquiry } from './inquiry.ts';
import { Notebook } from './notebook.ts';
import { planReading, readerBytes, secondsOf, thoroughMode, TooLong } from './plan.ts';
import { LocalReader } from './reader.ts';
import { entryFolder, keyOf, makeRoom, useEntry } from './reading-cache.ts';
import type { Mode } from './request.ts';

export interface Question {
  readonly workspace: Workspace;
  readonly setting: Setting;
  readonly corpus: Corpus;
  readonly notebook: Notebook;
}

/** Follows the plan. Where `auto` chose a mode that then fails, it goes on to the next. */
export async function answerWith(reader: LocalReader, question: Question, context: JobContext): Promise<Answer> {
  const { workspace, setting, corpus, notebook } = question;
  const { request, intent, model } = setting;
  const started = performance.now();
  const plan = planReading(setting);
  const inquiry: Inquiry = {
    ...context,
    ...{ request, intent, corpus, reader, notebook },
    habits: model.habits,
    coverage: new Coverage(corpus),
    search: searcherOf(workspace, corpus, reader.compute, context),
  };
  const modes: Readonly<Record<Mode, () => Promise<Findings>>> = {
    whole: () => byWhole(inquiry, reader, { workspace, setting }),
    sweep: () => bySweep(inquiry),
    memory: () => byMemory(inquiry),
    search: () => bySearch(inquiry),
    research: () =>
      byResearch(inquiry, {
        workspace,
        model: reader.speaking({ thinking: 'off' }),
        // An adapter that was trained to call tools would call them in a summary too.
        assistant: reader.speaking({ thinking: 'off' }, { untrained: model.habits.researcher !== undefined }),
        trained: model.habits.researcher,
        contextLength: reader.engine.vocabulary.contextLength,
      }),
  };
  const thorough = thoroughMode(model.habits, intent);
  async function read(mode: Mode, reason: string): Promise<Answer> {
    context.report({ kind: 'mode', mode, reason, seconds: secondsOf(plan, mode) });
    let findings: Findings;
    try {
      findings = await modes[mode]();
    } catch (error) {
      if (!(error instanceof TooLong) || request.mode !== 'auto') throw error;
      return read(intent.kind === 'lookup' ? 'search' : 'sweep', 'The text turned out too long to hold at once.');
    }
    const canReadOn = inquiry.coverage.hasMore && (mode === 'search' || (request.soFar && mode !== 'research'));
    const goesOn = request.mode === 'auto' && mode === 'search' && request.otherwise === 'sweep';
    if (goesOn && canReadOn && findings.claims.length === 0) return read(thorough, 'A search found no evidence.');
    const next = mode === 'search' ? thorough : mode;
    const left = mode === 'search' || mode === 'whole' ? 1 : 1 - inquiry.coverage.share;
    const offer = canReadOn ? { mode: next, seconds: left * secondsOf(plan, next) } : undefined;
    return compose(inquiry, findings, { mode, reason, offer, seconds: (performance.now() - started) / 1000 });
  }
  return read(plan.mode, plan.reason);
}

export async function askCorpus(
  { workspace, setting, ref, compute }: { workspace: Workspace; setting: Setting; ref: CorpusRef; compute: Compute },
  context: JobContext,
): Promise<Answer> {
  const { model, profile, intent } = setting;
  const bytes = readerBytes(setting, planReading(setting).mode);
  await using _memory = await claimMemory(`reading with ${model.name}`, bytes, context);
  const corpus = await loadCorpus(workspace, ref);
  await using reader = await LocalReader.open(workspace, model, profile, compute, context);
  const folder = entryFolder(workspace, 'reads', keyOf(setting.modelKey, intent));
  const versions = ref.documents.map(({ version }) => version);
  await using _entry = await useEntry(folder, versions);
  await makeRoom(workspace, 'reads', 0);
  return await answerWith(reader, { workspace, setting, corpus, notebook: await Notebook.open(folder) }, context);
}
