/** The longest chain of these calls in which each began after the one before had ended. */
function longestSeries(calls) {
  const chains = [];
  for (const call of calls.toSorted((a, b) => a.startedAt - b.startedAt)) {
    const before = chains.filter((chain) => chain.at(-1).endedAt <= call.startedAt);
    chains.push([...(before.sort((a, b) => b.length - a.length)[0] ?? []), call]);
  }
  return chains.sort((a, b) => b.length - a.length)[0] ?? [];
}

/** From a message's receipt to its model request: the time, and the calls to AWS that were made in series. */
export async function timeToModel(stack, model, ask, latencyMs) {
  const { services, poller } = stack;
  await poller.idle();
  services.latencyMs = latencyMs;
  services.calls.length = 0;
  let askedAt;
  model.will(() => {
    askedAt = performance.now();
    services.latencyMs = 0;
    return { text: 'OK' };
  });
  const startedAt = performance.now();
  await ask();
  await poller.idle();
  const series = longestSeries(services.calls.filter(({ endedAt }) => endedAt <= askedAt));
  return { ms: askedAt - startedAt, series: series.map(({ caller, operation }) => `${caller} ${operation}`) };
}
