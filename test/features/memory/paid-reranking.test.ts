import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { startReranker } from '../../support/rerankers.ts';
import { newWorld } from '../../support/world.ts';

async function paying(env) {
  const reranker = await startReranker();
  const world = await newWorld({ env: { ...reranker.env, WAKEFUL_RERANK_USD: '0.25', ...env } });
  await world.alice.write('house.md', 'The boiler was serviced in May.');
  await world.indexed();
  return { ...world, reranker };
}

test.each(['WAKEFUL_USER_DAILY_USD', 'WAKEFUL_TENANT_DAILY_USD'])(
  'paid searches are booked and stop at %s, and search goes on',
  async (cap) => {
    const { alice, reranker } = await paying({ [cap]: '0.5' });

    for (let count = 0; count < 3; count++)
      expect(await alice.search('boiler')).toMatchObject({ items: [{ path: 'house.md' }] });

    expect(reranker.calls).toHaveLength(2);
    expect((await alice.get('/v1/usage')).items).toMatchObject([
      { kind: 'rerank', modelCalls: 2, costUsd: 0.5 },
    ]);
  },
);

test('a failing reranker costs nothing, and shows in the status and to the doctor', async () => {
  const { alice, reranker } = await paying();
  reranker.failing = true;

  const status = await alice.get(`${A}/memory/status?deep=true`);

  const problem = 'The rerank endpoint answered 503.';
  expect(status).toMatchObject({
    problems: [],
    reranker: { id: 'endpoint:overlap', state: 'failed', problem },
  });
  expect(JSON.stringify(await alice.post(`${A}/doctor?wait=30`, {}))).toContain(problem);
  expect((await alice.get('/v1/usage')).items).toContainEqual(
    expect.objectContaining({ kind: 'rerank', modelCalls: 0, costUsd: 0 }),
  );
  reranker.failing = false;
  expect((await alice.get(`${A}/memory/status?deep=true`)).reranker.state).toBe('ready');
});
