import { stripVTControlCharacters, styleText } from 'node:util';
import type { JobEvent } from '../api/contract.ts';
import { formatBytes, formatDuration } from '../api/helpers.ts';

/** Without a terminal to redraw, a count is logged this often. */
const LOG_INTERVAL = 5000;

/** Text from data and models must not be able to steer the terminal. */
export const printable = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');

/** One line of at most `width` characters. */
export function excerpt(text: string, width: number): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length > width ? `${line.slice(0, width - 1)}…` : line;
}

export const usesColour = (stream: NodeJS.WriteStream): boolean => stream.isTTY && stream.hasColors();

export const styled = (stream: NodeJS.WriteStream, style: 'dim' | 'green' | 'bold', text: string): string =>
  usesColour(stream) ? styleText(style, text, { validateStream: false }) : text;

export function table(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

function describeProgress({ label, done, total, unit }: JobEvent & { kind: 'progress' }): string {
  if (done === undefined) return `${label}…`;
  if (total === undefined) return `${label}: ${done.toLocaleString('en')}`;
  const amount = unit === 'bytes' ? formatBytes : String;
  return `${label}: ${amount(done)} of ${amount(total)} (${Math.floor((100 * done) / total)}%)`;
}

function describeStep({ metric, totalSteps }: JobEvent & { kind: 'step' }): string {
  const { step, loss, reward, entropy, gate, flatShare = 0, tokens, seconds, secondsLeft } = metric;
  const validation = metric.validationLoss ?? metric.validationScore;
  return [
    `step ${String(step).padStart(String(totalSteps).length)}/${totalSteps}`,
    reward === undefined ? `loss ${loss.toFixed(4)}` : `reward ${reward.toFixed(3)}`,
    entropy !== undefined && `entropy ${entropy.toFixed(3)}  flat ${Math.round(100 * flatShare)}%`,
    gate === 'positive-only' && 'gated',
    validation !== undefined && `validation ${validation.toFixed(4)}`,
    reward === undefined ? `${Math.round(tokens / seconds)} tokens/s` : `${seconds.toFixed(1)} s`,
    step < totalSteps && `${formatDuration(secondsLeft)} left`,
  ]
    .filter(Boolean)
    .join('  ');
}

/** Why one failed is said at the end. */
const describeStage = ({ stage, status, message, index, total }: JobEvent & { kind: 'stage' }): string =>
  `[${index + 1}/${total}] ${stage}: ${status}${status === 'skipped' ? `. ${message}` : ''}`;

/** Shows a job's events on standard error: one line that is redrawn on a terminal, and a log elsewhere. */
export class ProgressDisplay {
  #drawn = false;
  #last = { label: '', at: -Infinity };

  show(event: JobEvent): void {
    if (event.kind === 'notice' || event.kind === 'plan') this.say(event.message);
    else if (event.kind === 'run') this.say(`Run ${event.run}. Ctrl-C saves and stops.`);
    else if (event.kind === 'recipe') this.say(`Recipe ${event.recipe}. Ctrl-C saves and stops.`);
    else if (event.kind === 'stage') this.say(describeStage(event));
    else if (event.kind === 'progress') this.#update(event.label, describeProgress(event), event.done === event.total);
    else if (
      event.kind === 'step' &&
      process.stderr.isTTY &&
      (event.metric.validationLoss ?? event.metric.validationScore) === undefined
    ) {
      this.#update('step', describeStep(event), false);
    } else if (event.kind === 'step') this.say(describeStep(event));
  }

  say(message: string): void {
    this.clear();
    process.stderr.write(`${printable(message)}\n`);
  }

  clear(): void {
    if (this.#drawn) process.stderr.write('\r\x1b[K');
    this.#drawn = false;
  }

  #update(label: string, line: string, important: boolean): void {
    if (process.stderr.isTTY) {
      this.clear();
      process.stderr.write(printable(line).slice(0, (process.stderr.columns || 80) - 1));
      this.#drawn = true;
    } else if (important || label !== this.#last.label || performance.now() - this.#last.at > LOG_INTERVAL) {
      this.say(line);
      this.#last = { label, at: performance.now() };
    }
  }
}
