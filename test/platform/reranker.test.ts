import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { chooseReranker } from '../../lib/platform/choose-reranker.ts';
import { mayBeEnglish } from '../../lib/platform/english.ts';
import { squash } from '../../lib/platform/reranker.ts';
import { serve } from '../support/loopback.ts';
import { startReranker } from '../support/rerankers.ts';

const ALICE = { owner: 'alice', signal: new AbortController().signal };

const choose = (env, own = 'local') =>
  chooseReranker(env, { get: async ({ variable }) => env[variable] }, own, () => ({ id: own }));

async function answering(answer) {
  const WAKEFUL_RERANK_URL = await serve(async (request, response) => {
    const given = answer(await json(request));
    response.writeHead(given ? 200 : 422).end(JSON.stringify(given));
  });
  return choose({ WAKEFUL_RERANK: 'endpoint', WAKEFUL_RERANK_MODEL: 'any', WAKEFUL_RERANK_URL });
}

test('an English-only model is given English, with its foreign names, and nothing else', () => {
  const english = [
    'boiler service',
    'When is my dentist appointment?',
    'Zoë moved to Los Angeles',
    'We met at the café in Łódź',
    'I told 王明 that the rent is due on Friday',
  ];
  const others = [
    'Wann ist mein Zahnarzttermin?',
    'Der Kessel wurde im März gewartet.',
    '我的 iPhone 在哪里',
    'Когда у меня стоматолог?',
    '¿Cuándo es mi cita con el dentista?',
    'Quand est mon rendez-vous ?',
    'Lịch hẹn nha sĩ của tôi',
    '12:30',
  ];

  expect([...english, ...others].filter(mayBeEnglish)).toEqual(english);
});

test('only a local reranker is on unasked, and only beside a local embedder', () => {
  expect(choose({})).toEqual({ id: 'local' });
  expect(choose({ WAKEFUL_EMBEDDINGS: 'off' })).toBeUndefined();
  expect(choose({}, 'bedrock')).toBeUndefined();
  expect(() => choose({ WAKEFUL_RERANK: 'endpoint' })).toThrow('needs WAKEFUL_RERANK_URL');
});

test('an endpoint elsewhere has a price until the operator says otherwise', () => {
  const env = {
    WAKEFUL_RERANK: 'endpoint',
    WAKEFUL_RERANK_MODEL: 'any',
    WAKEFUL_RERANK_URL: 'https://rerank.example',
  };

  expect(choose(env).usdPerSearch).toBe(0.002);
  expect(choose({ ...env, WAKEFUL_RERANK_USD: '0' }).usdPerSearch).toBe(0);
  expect(choose({ ...env, WAKEFUL_RERANK_URL: 'http://localhost:8080' }).usdPerSearch).toBe(0);
});

test('an endpoint gets the key and at most 100 short texts that its model can read', async () => {
  const endpoint = await startReranker(undefined, 'rerank-english-v3.0');
  const reranker = choose({ ...endpoint.env, WAKEFUL_RERANK_API_KEY: 'made-up' });
  const texts = ['milk', '锅炉', 'the boiler '.repeat(500), ...Array(120).fill('rain')];

  const scores = await reranker.rerank('boiler', texts, ALICE);

  expect([...scores.slice(0, 3), ...scores.slice(99, 101)]).toEqual([0, undefined, 1, 0, undefined]);
  const [{ documents, authorization }] = endpoint.calls;
  expect([documents.length, documents[1].length, authorization]).toEqual([99, 800, 'Bearer made-up']);
});

test.each([
  ['Voyage', () => ({ data: [{ index: 1, relevance_score: 0.9 }] })],
  ['TEI', ({ texts }) => texts && [{ index: 1, score: 0.9 }]],
])("%s's answer is read", async (_, answer) => {
  const reranker = await answering(answer);

  expect(await reranker.rerank('car', ['milk', 'car'], ALICE)).toEqual([undefined, 0.9]);
});

test('once a server has given a logit, all of its scores are read as logits', async () => {
  const reranker = await answering(({ query }) => ({
    results: [{ index: 0, relevance_score: Number(query) }],
  }));

  expect(await reranker.rerank('-7', ['milk'], ALICE)).toEqual([squash(-7)]);
  expect(await reranker.rerank('0.2', ['milk'], ALICE)).toEqual([squash(0.2)]);
});

test('a failing endpoint shows in the state until it works again, and a slow one is left at the deadline', async () => {
  const endpoint = await startReranker();
  const reranker = choose(endpoint.env);
  endpoint.failing = true;
  await expect(reranker.rerank('milk', ['milk'], ALICE)).rejects.toThrow('answered 503');
  expect(reranker.state().state).toBe('failed');
  endpoint.failing = false;
  await reranker.rerank('milk', ['milk'], ALICE);

  const deadline = new AbortController();
  endpoint.hold = new Promise(() => undefined);
  const slow = reranker.rerank('milk', ['milk'], { ...ALICE, signal: deadline.signal });
  await expect.poll(() => endpoint.calls.length).toBe(3);
  deadline.abort();

  expect([await slow, reranker.state()]).toEqual([[undefined], { state: 'ready' }]);
});
