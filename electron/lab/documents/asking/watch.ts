import type { Span } from '../document.ts';
import type { Findings, Inquiry } from './inquiry.ts';

const INTERVAL = 500;

/** Reports a stage of reading: the strip, and the time left by the pace of the steps that took any. */
export function watch(
  { coverage, report }: Inquiry,
  label: string,
  total: number,
  from = 0,
  workTo = (done: number) => done,
) {
  let [shown, previous] = [-Infinity, { at: performance.now(), done: from }];
  const worked = { milliseconds: 0, steps: 0 };
  return (done: number, evidence: () => readonly Span[] = () => [], memory?: Findings['memory']): void => {
    const now = performance.now();
    // Steps that the notebook held say nothing of the pace.
    if (now - previous.at > 20) {
      worked.milliseconds += now - previous.at;
      worked.steps += workTo(done) - workTo(previous.done);
    }
    if (done === total || now - shown >= INTERVAL) {
      const secondsLeft = ((workTo(total) - workTo(done)) * worked.milliseconds) / Math.max(1, worked.steps) / 1000;
      report({ kind: 'progress', label, done, total });
      report({ kind: 'reading', strip: coverage.strip(evidence()), secondsLeft, memory });
      shown = performance.now();
    }
    previous = { at: performance.now(), done };
  };
}
