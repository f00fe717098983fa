// From the scores of replies to those of a row, and of a file.
import { saysNotFound } from '../documents/memory/protocol.ts';
import type { Score } from '../rewards/spec.ts';
import type { Range } from '../rewards/terms.ts';
import type { Cost, Evaluation, ScoredRow } from './evaluate.ts';
import { estimateReward, mean, meansByName, passAt } from './statistics.ts';

const ROUNDING = 1e-9;

export function meanScore(scores: readonly Score[]): Score {
  return {
    reward: mean(scores.map(({ reward }) => reward)),
    components: meansByName(scores.flatMap(({ components }) => Object.entries(components))),
    failure: scores.find(({ failure }) => failure)?.failure,
  };
}

/** For 1, 2, 4, ... of the samples, and for all. */
function passRates(rows: readonly ScoredRow[], samples: number, fullReward: number): Evaluation['passAt'] {
  if (samples === 1) return undefined;
  const doublings = Array.from({ length: Math.ceil(Math.log2(samples)) }, (_, power) => 2 ** power);
  const rights = rows.map((row) => row.samples?.filter(({ reward }) => reward >= fullReward - ROUNDING).length ?? 0);
  return [...doublings, samples].map((k) => ({ k, score: mean(rights.map((right) => passAt(k, samples, right))) }));
}

export function meanCost(rows: readonly ScoredRow[]): Cost | undefined {
  const costs = rows.flatMap((row) => row.samples ?? [row]).flatMap(({ cost }) => cost ?? []);
  const meanOf = (key: keyof Cost): number | undefined => {
    const values = costs.flatMap((cost) => cost[key] ?? []);
    return values.length > 0 ? mean(values) : undefined;
  };
  const seconds = meanOf('seconds');
  return seconds === undefined ? undefined : { tokens: meanOf('tokens'), toolCalls: meanOf('toolCalls'), seconds };
}

export function summariseReading(rows: readonly ScoredRow[]): Evaluation['reading'] {
  const absent = rows.filter(({ reference }) => saysNotFound(reference));
  const rewards = rows.filter(({ reference }) => !saysNotFound(reference)).map(({ reward }) => reward);
  return {
    present: { rows: rewards.length, score: rewards.length > 0 ? mean(rewards) : null },
    absent: { rows: absent.length, falseAnswers: absent.filter(({ output }) => !saysNotFound(output)).length },
  };
}

export function summarise(rows: readonly ScoredRow[], range: Range, samples: number) {
  const replies = rows.flatMap((row) => row.samples ?? [row]);
  const { value: score, ...interval } = estimateReward(
    rows.map(({ reward }) => reward),
    range,
  );
  return {
    score,
    interval,
    passAt: passRates(rows, samples, Number.isFinite(range.high) ? range.high : 1),
    components: meanScore(replies).components,
    cutOff: mean(replies.map((reply) => Number(reply.cutOff))),
  };
}
