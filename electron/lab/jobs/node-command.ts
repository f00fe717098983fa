/** glibc would keep the buffers that a growing batch outgrows, a fifth more than the run's estimate. */
const RETURN_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: String(2 ** 21), MALLOC_TRIM_THRESHOLD_: String(2 ** 25) };

/** Inside Electron on Linux a ggml buffer over 1 GiB kills the process, so the launcher names a plain Node. */
export function nodeCommand(): { execPath: string; env: NodeJS.ProcessEnv } {
  const plainNode = process.env.WHETSTONE_NODE;
  const asNode = !plainNode && process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
  return { execPath: plainNode || process.execPath, env: { ...RETURN_FREED_MEMORY, ...process.env, ...asNode } };
}
