/** Runs a job of the API to its end. */
export async function finished(job, onEvent = () => undefined) {
  const events = await job;
  for (;;) {
    const { done, value } = await events.next();
    if (done) return value;
    await onEvent(value);
  }
}
