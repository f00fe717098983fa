import { execFileSync } from 'node:child_process';
import { totalmem } from 'node:os';

/** macOS fills free pages with caches; its own measure of what can be had is the percentage behind memory pressure. */
function availableOnMac(total: number): number {
  const percent = Number(execFileSync('/usr/sbin/sysctl', ['-n', 'kern.memorystatus_level'], { encoding: 'utf8' }));
  return percent > 0 ? (total * percent) / 100 : process.availableMemory();
}

/** The machine's memory, or a container's share of it. */
export function hostMemory(): { totalBytes: number; freeBytes: number } {
  const totalBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    totalBytes,
    freeBytes: process.platform === 'darwin' ? availableOnMac(totalBytes) : process.availableMemory(),
  };
}
