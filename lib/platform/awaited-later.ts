/** Keeps a promise that fails before anything awaits it from ending the process. Whoever awaits it still gets the error. */
export function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}
