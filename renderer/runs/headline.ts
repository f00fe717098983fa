// The figures above the charts.
import type { RunDetails } from '../../electron/api/contract.ts';
import { bytes, count, duration, figure } from '../shared/format.ts';
import { learnsFromReward } from '../shared/methods.ts';
import { gateState } from './gate.ts';
import type { History } from './history.ts';
import { HELD_OUT_SCORE } from './measures.ts';

type Figures = Record<string, string | undefined>;

const written = (value: number | undefined, write: (value: number) => string): string | undefined =>
  value === undefined ? undefined : write(value);

function exampleFigures({ best, estimate }: RunDetails, { last }: History): Figures {
  return {
    Loss: last?.loss.toFixed(3),
    'Best validation': best?.loss?.toFixed(3),
    'Tokens a second': last && count(last.tokens / last.seconds),
    Memory: written(last?.memoryBytes ?? estimate?.memoryBytes, bytes),
  };
}

function rewardFigures({ recipe, startingScore, bandChanges }: RunDetails, history: History): Figures {
  const { last } = history;
  const scores = history.curve(HELD_OUT_SCORE).y;
  return {
    ...(last && last.reward === undefined
      ? { 'Warm-up loss': last.loss.toFixed(3) }
      : { Reward: written(last?.reward, figure) }),
    'Held-out score': written(scores[scores.length - 1] ?? startingScore, figure),
    Entropy: written(last?.entropy, figure),
    Gate: gateState(last, bandChanges?.at(-1)?.band ?? recipe.entropyBand),
  };
}

export function headlineOf(details: RunDetails, history: History, isActive: boolean): Figures {
  const { last } = history;
  const seconds = isActive ? (last?.secondsLeft ?? details.estimate?.seconds) : details.seconds;
  return {
    Step: written(details.totalSteps, (total) => `${count(last?.step ?? 0)} of ${count(total)}`),
    ...(learnsFromReward(details.recipe.method) ? rewardFigures : exampleFigures)(details, history),
    [isActive ? 'Time left' : 'Time taken']: written(seconds, duration),
  };
}
