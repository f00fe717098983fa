import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { start } from '../support/command.js';

const SAMPLE_INTERVAL = 500;

export const gigabytes = (bytes) => `${(bytes / 1e9).toFixed(2)} GB`;

/** The resident bytes of each process of a group. */
export async function residentSizes(group) {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pgid=,rss=']);
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  return rows.filter(([pgid]) => pgid === group).map(([, kilobytes]) => 1024 * kilobytes);
}

/**
 * Times a program from its start to its end. Its peak memory is the high-water mark that its largest process reports,
 * plus the most that its other processes were seen to hold.
 */
export async function measure(program, words, options) {
  const began = performance.now();
  const { pid, ended } = start(program, words, options);
  let others = 0;
  const sampler = setInterval(async () => {
    const [, ...smaller] = (await residentSizes(pid)).sort((a, b) => b - a);
    others = Math.max(
      others,
      smaller.reduce((total, bytes) => total + bytes, 0),
    );
  }, SAMPLE_INTERVAL);
  const { code, stdout, stderr } = await ended.finally(() => clearInterval(sampler));
  if (code !== 0) throw new Error(`${program} failed:\n${stdout}\n${stderr.slice(-3000)}`);
  const report = JSON.parse(stdout.trim().split('\n').at(-1));
  return { seconds: (performance.now() - began) / 1000, peakBytes: report.peakMemoryBytes + others, report };
}
