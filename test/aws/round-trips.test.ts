import { expect, test } from 'vitest';
import { timeToModel } from '../rehearsal/round-trips.ts';
import { newWorld } from '../support/world.ts';

/** Far more than moto takes, so that calls which are made together overlap. */
const LATENCY_MS = 600;

test('a warm turn makes at most 8 round trips in series before the model is asked, however long its session is', async () => {
  const { alice, model, stack, idle } = await newWorld({
    env: { WAKEFUL_EMBEDDINGS: 'bedrock', WAKEFUL_RATE_LIMIT: '600' },
  });
  await alice.write('memory/2026-03-01.md', '- The lighthouse is striped.');
  const ask = () => alice.send('What about the lighthouse?');

  for (const turns of [4, 60]) {
    for (let turn = 0; turn < turns; turn++) await ask().then(idle);
    const { series } = await timeToModel(stack, model, ask, LATENCY_MS);

    expect(series.length).toBeGreaterThan(3);
    expect(series.length, series.join(', ')).toBeLessThanOrEqual(8);
  }
});
