// Whether an adapter scores here what it scored on the cluster.
import type { Evaluation } from '../evaluation/evaluate.ts';
import { counted } from '../wording.ts';
import type { Outcome } from './job-folder.ts';
import type { ScoreCheck } from './origin.ts';

/** How far the loss may move: by rounding alone, and by another precision of the same weights. */
const ALLOWED = { same: { share: 0.01, nats: 0.005 }, close: { share: 0.15, nats: 0.1 } };
/** Another precision may change a few answers, and of very few rows, one. */
const CLOSE_SCORE = 0.1;

type Scored = Pick<Evaluation, 'score'> & { readonly loss: number; readonly rows: readonly { output: string }[] };

export function checkScores(there: NonNullable<Outcome['scores']>, { loss, score, rows }: Scored): ScoreCheck {
  const sameAnswers = rows.filter(({ output }, index) => output.trim() === there.outputs[index]?.trim()).length;
  const isWithin = ({ share, nats }: typeof ALLOWED.same): boolean =>
    Math.abs(loss - there.loss) <= Math.max(nats, share * there.loss);
  const scoresWithin = (gap: number): boolean => Math.abs((score ?? 0) - (there.score ?? 0)) < gap + 1e-6;
  const isClose = isWithin(ALLOWED.close) && scoresWithin(Math.max(CLOSE_SCORE, 1 / rows.length));
  const verdict = isWithin(ALLOWED.same) && scoresWithin(0) ? 'same' : isClose ? 'close' : 'differs';
  const opening = {
    same: 'It scores here what it scored there',
    close: 'It scores here about what it scored there',
    differs: 'It does not score here what it scored there',
  }[verdict];
  const figures = [
    `loss ${loss.toFixed(4)} against ${there.loss.toFixed(4)}`,
    ...(score === null || there.score === null
      ? []
      : [
          `score ${score.toFixed(3)} against ${there.score.toFixed(3)}`,
          `${sameAnswers} of ${counted(rows.length, 'answer')} the same`,
        ]),
  ];
  const remedy =
    verdict === 'differs'
      ? ' The base here is another model, or too coarse a copy; import it again with another base.'
      : '';
  const message = `${opening}: ${figures.join(', ')}.${remedy}`;
  return { here: { loss, score }, answers: rows.length, sameAnswers, verdict, message };
}
