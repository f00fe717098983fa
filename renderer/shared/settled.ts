const SETTLE_TIME = 400;

/** Lets a few quick changes pass before work is done for them. It gives an effect's teardown, which calls the work off. */
export function onceSettled(work: (signal: AbortSignal) => Promise<unknown>, wait = SETTLE_TIME): () => void {
  const controller = new AbortController();
  const timer = setTimeout(() => void work(controller.signal), wait);
  return () => {
    clearTimeout(timer);
    controller.abort();
  };
}
