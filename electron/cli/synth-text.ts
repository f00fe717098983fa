import type { Question, QuestionPage, SetReport, SetRows } from '../api/contract.ts';
import { counted, formatDuration, trainCommand } from '../api/helpers.ts';
import { printable, table } from './terminal.ts';

export const describeRows = ({ path, heldOutPath }: SetRows): string =>
  printable(
    [path && `Training rows: ${path}`, heldOutPath && `Held-out rows: ${heldOutPath}`].filter(Boolean).join('\n'),
  );

function nextCommand({ method, path: data, heldOutPath: heldOut }: SetReport & SetRows): string {
  if (method === 'actions') return trainCommand({ method: 'cpt', data });
  return trainCommand({ data, ...(heldOut && { heldOut, goal: 'reward', reward: 'f1' }) });
}

export function describeSet(report: SetReport & SetRows): string {
  const { set, status, drafts, kept, rows, heldOutRows, funnel, facts, calls, seconds, message } = report;
  const reasons = funnel.map(({ reason, count, fault }) => [reason, String(count), fault]);
  const lines = [
    `${set} kept ${kept} of ${counted(drafts, 'draft')}, in ${counted(calls, 'call')} and ${formatDuration(seconds)}. It has ${counted(rows, 'row')} to train on, and ${heldOutRows} held out.`,
    facts &&
      `${counted(facts.passages, 'passage')} gave ${counted(facts.kept, 'fact')}, and ${facts.unquoted} more that could not be quoted.`,
    reasons.length > 0 && `\n${table([['REJECTED', 'COUNT', 'DRAFTS THAT'], ...reasons])}\n`,
    message,
    status === 'stopped' && `It is stopped; "whetstone questions resume ${set}" goes on.`,
    describeRows(report),
    report.path && `\nA model wrote them, so read some first:\n  whetstone questions show ${set} --only kept`,
    report.path && `To train on them (--model chooses the student):\n  ${nextCommand(report)}`,
  ];
  return printable(lines.filter(Boolean).join('\n').trimEnd());
}

function describeQuestion({ id, kind, split, review, rejected, evidence, ...written }: Question): string {
  const { question = written.question, answer = written.answer, text = written.text } = review ?? {};
  const verdict = review ? `${review.verdict} by you` : (rejected ?? 'kept');
  const quotes = evidence.map(
    ({ name, page, quote }) => `  ${name}${page ? ` p. ${page}` : ''}: ${quote.replace(/\s+/g, ' ')}`,
  );
  return [`${id}  ${verdict}, ${kind}, ${split}`, text ?? `Q: ${question}\nA: ${answer}`, ...quotes].join('\n');
}

export const describeQuestions = ({ total, questions }: QuestionPage): string =>
  printable(
    [...questions.map(describeQuestion), `${questions.length} of ${counted(total, 'question')} shown.`].join('\n\n'),
  );
