import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { sum } from '../../../native/numbers.ts';

/** macOS fills free pages with caches; its own measure of what can be had is the percentage behind memory pressure. */
function availableOnMac(total: number): number {
  const percent = Number(execFileSync('/usr/sbin/sysctl', ['-n', 'kern.memorystatus_level'], { encoding: 'utf8' }));
  return percent > 0 ? (total * percent) / 100 : process.availableMemory();
}

/** A container's usage includes cached files, which the kernel would give up. */
function availableElsewhere(): number {
  try {
    const cached = /^(?:in)?active_file (\d+)$/gm;
    const amounts = [...readFileSync('/sys/fs/cgroup/memory.stat', 'utf8').matchAll(cached)];
    return Math.min(freemem(), process.availableMemory() + sum(amounts.map(([, bytes]) => Number(bytes))));
  } catch {
    return process.availableMemory();
  }
}

/** The machine's memory, or a container's share of it. */
export function hostMemory(): { totalBytes: number; freeBytes: number } {
  const totalBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    totalBytes,
    freeBytes: process.platform === 'darwin' ? availableOnMac(totalBytes) : availableElsewhere(),
  };
}
