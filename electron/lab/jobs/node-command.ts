import { existsSync } from 'node:fs';
import { installedFile } from '../installation.ts';

/** glibc would keep the buffers that a growing batch outgrows, a fifth more than the run's estimate. */
const RETURN_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: String(2 ** 21), MALLOC_TRIM_THRESHOLD_: String(2 ** 25) };

const CARRIED_NODE = installedFile('runtime', process.platform === 'win32' ? 'node.exe' : 'node');

/**
 * Electron's allocator ends the process when ggml asks it for over 1 GiB, so workers run under a plain Node: the one that
 * the launcher names, or the one that a packaged app carries.
 */
export function nodeCommand(): { execPath: string; env: NodeJS.ProcessEnv } {
  const plainNode = process.env.WHETSTONE_NODE || (existsSync(CARRIED_NODE) && CARRIED_NODE);
  const asNode = !plainNode && process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
  return { execPath: plainNode || process.execPath, env: { ...RETURN_FREED_MEMORY, ...process.env, ...asNode } };
}
