import { expect, test } from 'vitest';
import { UsageRecord } from '../../lib/core/budget/account.ts';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { allOf, echo } from '../support/scripts.ts';
import { recording, startTranscriber } from '../support/speech.ts';
import { newWorld } from '../support/world.ts';

async function listening({ env, ...options } = {}) {
  const service = await startTranscriber();
  const world = await newWorld({
    env: { ...service.env, WAKEFUL_TRANSCRIBE_USD: '0.06', ...env },
    ...options,
  });
  world.model.otherwise = echo;
  const upload = async (bytes) => {
    const { id, parts, partBytes } = await world.alice.post('/v1/uploads', { size: bytes.length });
    for (let part = 0; part < parts; part++)
      await world.alice.request('PUT', `/v1/uploads/${id}/parts/${part}`, {
        body: bytes.subarray(part * partBytes, (part + 1) * partBytes),
      });
    return [{ upload: id, voice: true }];
  };
  const speak = async (bytes = recording(10), more = {}) =>
    world.alice.post(`${A}/messages?wait=50`, { attachments: await upload(bytes), ...more });
  const booked = async () =>
    (await world.scope().records.list(UsageRecord, { prefix: 'usage/' })).find(
      ({ value }) => value.kind === 'voice',
    )?.value;
  return Object.assign(world, { service, upload, speak, booked });
}

test("a voice note becomes the owner's message, is metered, and is untrusted if it was forwarded", async () => {
  const { speak, service, alice, booked, model } = await listening({
    env: { WAKEFUL_TRANSCRIBE_API_KEY: 'key' },
  });

  expect(await speak()).toMatchObject({ reply: 'Re: Buy oat milk', trust: 'trusted' });
  expect(await speak(recording(20), { forwarded: true, text: 'From Bo' })).toMatchObject({
    trust: 'untrusted',
  });

  expect((await alice.get(`${A}/sessions/main/messages`)).items).toMatchObject([
    { text: 'Buy oat milk', attachments: [{ voice: true, mediaType: 'audio/wav' }] },
    {},
    { text: 'From Bo\n\nBuy oat milk', trust: 'untrusted' },
    {},
  ]);
  expect(allOf(model.requests[0])).toContain('may be misheard');
  expect(service.requests[0]).toMatchObject({
    path: '/v1/audio/transcriptions',
    model: 'whisper-1',
    authorization: 'Bearer key',
    file: { name: 'voice.wav' },
  });
  expect(await booked()).toMatchObject({ modelCalls: 2, costUsd: 0.03 });
});

test.each([
  ['no transcriber', { env: { WAKEFUL_TRANSCRIBE: 'off' } }, 'can’t listen to voice notes', 0],
  ['a damaged file', { bytes: Buffer.from('OggS\0 and then nothing') }, 'couldn’t play', 0],
  ['over ten minutes', { bytes: recording(601, 1000) }, 'under 10 minutes', 0],
  ['a spent budget', { env: { WAKEFUL_USER_DAILY_USD: '0' } }, 'spending cap', 0],
  ['silence', { answers: [' '] }, 'couldn’t hear any words', 1],
  [
    'words made up for silence',
    { answers: [{ text: 'you', segments: [{ no_speech_prob: 0.94 }] }] },
    'couldn’t hear any words',
    1,
  ],
  ['a file that the service refuses', { answers: [400, 400] }, 'couldn’t play', 2],
  ['an outage', { answers: [503, 429, 500] }, 'just now', 3],
])(
  'with %s, the user is told so, and the model is not called',
  async (_, { env, bytes, answers = [] }, words, requests) => {
    const { speak, service, model } = await listening({ env });
    service.answers.push(...answers);

    expect(await speak(bytes)).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining(words) },
    });
    expect([model.requests.length, service.requests.length]).toEqual([0, requests]);
  },
);

test('a model without the verbose form is asked for the plain one, and a later message waits its turn', async () => {
  const { upload, service, alice } = await listening();
  let answer;
  service.answers.push(
    400,
    new Promise((resolve) => {
      answer = resolve;
    }),
  );

  await alice.post(`${A}/messages`, { attachments: await upload(recording(1)) });
  const typed = alice.ask('Typed');
  await expect
    .poll(() => service.requests.map(({ response_format }) => response_format))
    .toEqual(['verbose_json', 'json']);
  answer('Spoken');
  await typed;

  expect(await alice.history()).toEqual([
    'user: Spoken',
    'assistant: Re: Spoken',
    'user: Typed',
    'assistant: Re: Typed',
  ]);
});

test('after a kill at any write, a voice note is transcribed, booked and answered once', async () => {
  const fuse = new Fuse();
  const world = await listening({ around: fuse.around });
  const { alice, service } = world;
  await alice.ask('Hello');
  for (let write = 1, crashed = true; crashed; write++) {
    const request = [{ attachments: await world.upload(recording(1)) }, { 'idempotency-key': String(write) }];
    fuse.blowAfter(write);
    await alice.request('POST', `${A}/messages`, { json: request[0], headers: request[1] });
    await Promise.race([fuse.blowing, world.idle()]);
    crashed = fuse.blown;
    await world.kill(fuse);

    expect(await alice.post(`${A}/messages?wait=50`, ...request)).toMatchObject({
      reply: 'Re: Buy oat milk',
    });
    await world.idle();
    expect((await world.booked()).modelCalls, `after write ${write}`).toBe(write);
    expect(service.requests, `after write ${write}`).toHaveLength(write);
  }
});

test('forgetting what was said erases the recording too', async () => {
  const { speak, alice, idle } = await listening();
  const [{ path }] = (await speak()).attachments;

  await alice.post(`${A}/memory/forget`, { text: 'oat milk' });
  await idle();

  expect((await alice.request('GET', `${A}/files/${path}`)).status).toBe(404);
});
