/**
 * A function that starts each job once the ones before it have ended, well or badly.
 * @returns {<Result>(job: () => Promise<Result>) => Promise<Result>}
 */
export function queue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result.then((value) => value); // A promise of its own, so that a refusal which nobody handles is reported.
  };
}
