// Runs in a worker: casts the models, opens the set's files, and reports what the loop makes.
import { capacityOf } from '../chat/server-work.ts';
import { identityOf, speakersBytes, Voices } from '../chat/voices.ts';
import type { Compute } from '../devices/compute.ts';
import { Notebook } from '../documents/asking/notebook.ts';
import { entryFolder, keyOf, makeRoom, useEntry } from '../documents/asking/reading-cache.ts';
import { loadCorpus } from '../documents/library/corpus.ts';
import { estimateTokens } from '../documents/passages.ts';
import type { JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import { Turns } from '../jobs/turns.ts';
import type { Speaker } from '../models/resolve.ts';
import { counted } from '../wording.ts';
import { joinLock } from '../workspace/lock.ts';
import { writeRecord } from '../workspace/records.ts';
import { Budget } from './budget.ts';
import { Examiner } from './checks/examiner.ts';
import { testQuestions } from './checks/rules.ts';
import { Sieve } from './checks/sieve.ts';
import type { Commission } from './commission.ts';
import { draftAll, type Ledger } from './drafting.ts';
import { FactStore } from './facts/fact-store.ts';
import { METHODS } from './methods/methods.ts';
import { Passages } from './passages.ts';
import { DEFAULT_COUNT } from './request.ts';
import { appendLines, Context, Entry, linesIn, readProgress, setFile, setFolder, setLock } from './set-store.ts';
import type { Ending, Progress } from './set-store.ts';
import type { Studio } from './studio.ts';
import { Voice } from './voice.ts';

const REPORT_INTERVAL = 1000;

/** An entry whose context was lost is made again. */
async function storedEntries({ workspace, set }: Commission): Promise<Entry[]> {
  const [whole, entries] = [new Set<string>(), [] as Entry[]];
  for await (const { id } of linesIn(setFile(workspace, set, 'contexts'), Context)) whole.add(id);
  for await (const entry of linesIn(setFile(workspace, set, 'entries'), Entry))
    if (whole.delete(entry.id)) entries.push(entry);
  return entries;
}

function warnOfShortSides({ passages, request }: Studio, { report }: JobContext): void {
  const longest = Math.max(0, ...(request.length ?? []));
  for (const [split, side] of Object.entries(passages.sides)) {
    const tokens = Math.round(side.reduce((all, passage) => all + estimateTokens(passages.text(passage)), 0));
    const sources = split === 'train' ? 'training' : split;
    if (side.length > 0 && tokens < longest)
      report({
        kind: 'notice',
        message: `The ${sources} sources have about ${counted(tokens, 'token')}, so their contexts fall short of ${longest}.`,
      });
  }
  if (request.holdOut > 0 && passages.sides['held-out'].length === 0)
    report({ kind: 'notice', message: 'The documents are one passage, so nothing is held out.' });
}

async function draftAndReport(order: Commission, studio: Studio, budget: Budget, context: JobContext): Promise<Ending> {
  const { workspace, set, request } = order;
  const [entries, before, began] = [await storedEntries(order), await readProgress(workspace, set), performance.now()];
  const [total, tally] = [
    request.count ?? DEFAULT_COUNT,
    { drafts: entries.length, kept: entries.filter(({ rejected }) => !rejected).length },
  ];
  const ledger: Ledger = {
    entries,
    async add(made) {
      if (made.length === 0) return;
      await appendLines(
        setFile(workspace, set, 'contexts'),
        made.map(({ id, context }) => ({ id, context })),
      );
      await appendLines(
        setFile(workspace, set, 'entries'),
        made.map((entry) => Entry.parse(entry)),
      );
      tally.drafts += made.length;
      tally.kept += made.filter(({ rejected }) => !rejected).length;
    },
  };
  let saving = Promise.resolve();
  const tell = (): Promise<void> => {
    const facts = studio.facts.tally.passages > (before.facts?.passages ?? 0) ? studio.facts.tally : before.facts;
    const activity = `${counted(tally.drafts, 'draft')}${facts ? `, ${counted(facts.kept, 'fact')}` : ''}`;
    const seconds = before.seconds + (performance.now() - began) / 1000;
    const progress: Progress = { activity, calls: before.calls + budget.calls, seconds, facts };
    context.report({ kind: 'progress', label: 'Keeping questions', done: Math.min(tally.kept, total), total });
    const save = (): Promise<void> => writeRecord(setFile(workspace, set, 'progress'), progress);
    return (saving = saving.then(save, save));
  };
  // The last one reports a failure.
  const timer = setInterval(() => void tell().catch(() => undefined), REPORT_INTERVAL);
  try {
    const sieve = new Sieve(studio, await testQuestions(request.exclude ?? [], context.signal));
    return await draftAll(studio, await METHODS[request.method](), sieve, ledger, 'url' in order.cast.writer);
  } finally {
    clearInterval(timer);
    await tell();
  }
}

export async function synthesise(order: Commission & { compute: Compute }, context: JobContext): Promise<Ending> {
  const { workspace, set, request, cast, compute } = order;
  await using _lock = { [Symbol.asyncDispose]: await joinLock(setLock(workspace, set)) };
  const bytes = await speakersBytes([cast.writer, cast.checker, cast.judge]);
  await using _memory = bytes > 0 ? await claimMemory(`writing with ${cast.writerName}`, bytes, context) : undefined;
  await using voices = new Voices(compute, context);
  const passages = new Passages(await loadCorpus(workspace, order.corpus), request);

  const shared = {
    budget: new Budget(request),
    notebook: await Notebook.open(setFolder(workspace, set)),
    signal: context.signal,
  };
  // Models on this machine share its cores, so they take turns with one another too.
  const here = new Turns(1);
  const elsewhere = new Turns(capacityOf([cast.writer, cast.checker, cast.judge], context));
  const voiceOf = async (speaker: Speaker): Promise<Voice> => {
    let model: ReturnType<Voices['of']> | undefined;
    const open = () => (model ??= voices.of(speaker, { callsTools: false, thinking: request.thinking }));
    return new Voice({
      ...shared,
      open,
      identity: await identityOf(speaker),
      turns: 'url' in speaker ? elsewhere : here,
    });
  };
  const writer = await voiceOf(cast.writer);
  const examiner = new Examiner(
    passages,
    { checker: await voiceOf(cast.checker), judge: await voiceOf(cast.judge) },
    request,
  );

  const store = entryFolder(workspace, 'reads', keyOf('facts', await identityOf(cast.writer)));
  await using _store = await useEntry(
    store,
    order.corpus.documents.map(({ version }) => version),
  );
  await makeRoom(workspace, 'reads', 0);
  const facts = new FactStore(passages, writer.with({ notebook: await Notebook.open(store) }));
  const studio = { request, passages, facts, examiner, writer: writer.with({ system: request.system }) };
  warnOfShortSides(studio, context);
  return await draftAndReport(order, studio, shared.budget, context);
}
