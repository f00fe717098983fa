// An agent searches and reads until it can answer. Code then ties the answer to what the agent was shown.
import { briefed } from '../../agents/briefed.ts';
import { investigate, type Conclusion } from '../../agents/combine.ts';
import type { ResearchRun } from '../../agents/loop.ts';
import { researchSettings, type Researcher } from '../../agents/settings.ts';
import { openToolbox } from '../../agents/tools/toolbox.ts';
import { WHY_ENDED, type TraceEntry } from '../../agents/trace.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { saysNotFound } from '../memory/protocol.ts';
import type { Findings, Inquiry } from './inquiry.ts';
import { sourceOf, withTrueQuotations } from './quotations.ts';
import { claimsOf, shownIn } from './research-claims.ts';

export interface Team {
  readonly workspace: Workspace;
  readonly model: LanguageModel;
  /** Summarises and judges. */
  readonly assistant: LanguageModel;
  readonly trained?: Researcher;
  readonly contextLength?: number;
  /** The requests that a server's model takes at once. */
  readonly capacity?: number;
}

type ResearchInquiry = Pick<Inquiry, 'request' | 'intent' | 'corpus' | 'coverage' | 'search' | 'signal' | 'report'>;

function whyUnanswered({ runs, answer }: Conclusion): string | undefined {
  const ending = runs.find((run) => run.ending !== 'answered')?.ending ?? (answer === undefined && 'format');
  return ending ? WHY_ENDED[ending] : undefined;
}

export async function byResearch(inquiry: ResearchInquiry, team: Team): Promise<Findings> {
  const { request, intent, corpus, coverage, search, signal, report } = inquiry;
  const { workspace, model, assistant, capacity } = team;
  const { runs, combine, temperature, seed, maxNewTokens } = request;
  const settings = researchSettings(request, team.trained, team.contextLength);
  const toolbox = await openToolbox({ corpus, search, workspace }, settings);
  const question = intent.earlier ? `${intent.earlier}\n${request.question}` : request.question;
  const trace: TraceEntry[] = [];
  const onTrace = (entry: TraceEntry): void => {
    trace.push(entry);
    report({ kind: 'trace', entry });
  };
  function checked(answer: string, seen: readonly ResearchRun[]) {
    const { corpus: shown, steps } = shownIn(corpus, seen);
    const isInSource = sourceOf(() => shown.documents.map(({ text }) => text));
    const said = withTrueQuotations(answer, isInSource).trim();
    const webPages = shown.documents.slice(corpus.documents.length);
    return { webPages, ...claimsOf(shown, question, saysNotFound(said) ? '' : said, steps) };
  }
  const isSupported = (answer: string, seen: readonly ResearchRun[]) => checked(answer, seen).claims.length > 0;
  report({ kind: 'progress', label: 'Researching' });
  const conclusion = await investigate(
    briefed(model, request.system),
    {
      question,
      settings,
      toolbox,
      assistant,
      runs,
      combine,
      isSupported,
      width: capacity,
      isServed: capacity !== undefined,
    },
    { signal, temperature, seed, maxNewTokens, onTrace },
  );
  for (const run of conclusion.runs) for (const step of run.steps) coverage.add(step.observation?.sources ?? []);

  const { claims, unsupported, webPages } = checked(conclusion.answer ?? '', conclusion.runs);
  const reason = whyUnanswered(conclusion);
  const notices = [
    reason && `The model had to answer early. ${reason}`,
    unsupported && `This was left out, since no passage supports it: ${unsupported}`,
  ];
  for (const message of notices) if (message && claims.length > 0) report({ kind: 'notice', message });
  return {
    claims,
    unsupported,
    reason,
    webPages,
    cutOff: conclusion.runs.every((run) => run.cutOff),
    research: {
      agent: settings.agent,
      ...conclusion.usage,
      runs: conclusion.runs.map(({ answer, ending }) => ({ answer, ending })),
      // Runs may have gone side by side. What combines them is of run 0.
      trace: trace.toSorted((a, b) => (a.run || Number.MAX_VALUE) - (b.run || Number.MAX_VALUE)),
    },
  };
}
