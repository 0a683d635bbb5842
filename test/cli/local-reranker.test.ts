import { expect, onTestFinished, test, vi } from 'vitest';
import { HOUR } from '../../lib/platform/clock.ts';
import { onnxReranker } from '../../lib/platform/local/onnx-reranker.ts';
import { squash } from '../../lib/platform/reranker.ts';
import { tempFolder } from '../support/folders.ts';
import { serve } from '../support/loopback.ts';
import { cacheWithRuntime } from '../support/onnx-runtime.ts';
import { wakeful } from '../support/processes.ts';
import { TINY_MODEL, TINY_RERANKER } from '../support/tiny-onnx.ts';

const ALICE = { owner: 'alice', signal: new AbortController().signal };
const HUB = {
  'Xenova/all-MiniLM-L6-v2': TINY_MODEL,
  'cross-encoder/ms-marco-MiniLM-L6-v2': TINY_RERANKER,
  'acme/no-weights': { ...TINY_RERANKER, 'onnx/model.onnx': undefined },
};

async function withHub(model) {
  const [fetched, reported] = [[], []];
  const HF_ENDPOINT = await serve((request, response) => {
    fetched.push(request.url);
    const [repository, name] = request.url.slice(1).split('/resolve/main/');
    response.writeHead(HUB[repository][name] ? 200 : 404).end(HUB[repository][name]);
  });
  const env = { HF_ENDPOINT, WAKEFUL_MODEL_CACHE: await cacheWithRuntime(tempFolder()) };
  const reranker = onnxReranker(model, env, (line) => reported.push(line));
  onTestFinished(reranker.close);
  return { env, reranker, fetched, reported };
}

test('the first search starts the download and does not wait for it, and later ones are scored in pairs', async () => {
  const { reranker, fetched } = await withHub();
  expect(await reranker.rerank('汽车', ['car'], ALICE)).toEqual([undefined]);
  expect([reranker.state().state, fetched]).toEqual(['idle', []]);

  expect(await reranker.rerank('car', ['car'], ALICE)).toEqual([undefined]);
  await expect.poll(() => reranker.state().state).toBe('ready');

  const scores = await reranker.rerank('car', ['car milk rain', 'Das ist mein Auto', 'car'], ALICE);
  expect(scores).toEqual([squash(1), undefined, squash(-1)]);
});

test("one user's many searches do not hold up another's, and a deadline keeps the scores made so far", async () => {
  const { reranker } = await withHub();
  await reranker.ready();
  const deadline = new AbortController();
  const search = () =>
    reranker.rerank('car', Array(100).fill('milk'), { owner: 'bob', signal: deadline.signal });
  const bobs = Array.from({ length: 10 }, search);

  expect(await reranker.rerank('car', Array(20).fill('rain'), ALICE)).not.toContain(undefined);
  deadline.abort();

  const made = (await Promise.all(bobs)).flat().filter((score) => score !== undefined);
  expect(made.length).toBeGreaterThanOrEqual(19);
  expect(made.length).toBeLessThanOrEqual(21);
});

test('a model that the hub does not have is reported once, and asked for again only after a day', async () => {
  const { reranker, fetched, reported } = await withHub('acme/no-weights');
  await expect(reranker.ready()).rejects.toThrow('it has no onnx/');
  fetched.length = 0;
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());

  vi.setSystemTime(Date.now() + 23 * HOUR);
  expect(await reranker.rerank('car', ['car'], ALICE)).toEqual([undefined]);
  expect([reranker.state().state, fetched]).toEqual(['failed', []]);
  vi.setSystemTime(Date.now() + 2 * HOUR);
  await expect(reranker.ready()).rejects.toThrow('it has no onnx/');

  expect(fetched).toHaveLength(3);
  expect(reported).toEqual([expect.stringContaining('Search goes on without it.')]);
});

test('fetch-models gets both models ahead, and fails if one cannot be had', async () => {
  const { env, reranker, fetched } = await withHub();

  const [done, failed] = await Promise.all([
    wakeful(['fetch-models'], env).ended,
    wakeful(['fetch-models'], {
      ...env,
      WAKEFUL_EMBEDDINGS: 'off',
      WAKEFUL_RERANK: 'local',
      WAKEFUL_RERANK_MODEL: 'acme/no-weights',
    }).ended,
  ]);

  expect(done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/all-MiniLM.* is ready.*ms-marco.* is ready/s),
  });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('WAKEFUL_RERANK=off') });
  fetched.length = 0;
  await reranker.ready();
  expect(fetched).toEqual([]);
});
