import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { readSettings } from '../../../lib/core/runs/settings.ts';
import { askSmallModel } from '../../../lib/core/runs/small-model.ts';
import { TextStream } from '../../../lib/core/runs/text-stream.ts';
import { anthropicModel } from '../../../lib/model/anthropic.ts';
import { shownText } from '../../support/client.ts';
import { API_KEY } from '../../support/model-server.ts';
import { lastWords, resultsOf, say, startModel, thinkingOf, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const UNCHANGED = [
  'Set MAIL_NO_REPLY=1',
  'Write to NO_REPLY@example.com',
  '`NO_REPLY`',
  'Run:\n```\nNO_REPLY\n```',
  'NO_REPLY is how I stay quiet.',
  'All calm 一切正常\nHEARTBEAT_OK',
  'NO',
];

test('a silence token beside other text or in code is left alone, in a reply and in a message', async () => {
  const { alice, model, idle } = await newWorld();

  for (const text of UNCHANGED) {
    model.will(use('message', { message: text }), say(text));
    const run = await alice.ask('Go');
    expect([run.reply, shownText(await alice.events(run))]).toEqual([text, text]);
  }
  await idle();

  expect(await alice.inbox()).toEqual(UNCHANGED);
});

/** The pieces that are published, when a batch goes out after every UTF-16 unit. */
async function streamed(text, sanitise) {
  const events = [];
  const stream = new TextStream({ publish: async (batch) => void events.push(...batch) }, 1, '', sanitise);
  vi.useFakeTimers();
  for (const unit of text.split('')) {
    stream.add(unit);
    await vi.runAllTimersAsync();
  }
  vi.useRealTimers();
  return [...events, ...(await stream.close())].map((event) => event.text);
}

test.each([
  ['clean', undefined],
  ['tainted', (text) => text],
])('a %s stream holds back a silence and changes nothing else, wherever it is cut', async (_, sanitise) => {
  for (const text of [...UNCHANGED, 'A 😀 b']) expect((await streamed(text, sanitise)).join('')).toBe(text);
  for (const text of ['NO_REPLY', '\n**HEARTBEAT\\_OK**. \n'])
    expect(await streamed(text, sanitise)).toEqual([]);
});

test('a lone surrogate from the user or the model is made well-formed, and the conversation goes on', async () => {
  const { alice, model } = await newWorld();
  const input = String.raw`{"path": "a.md", "content": "half \ud83d", "key \udc00": ["\udc00"]}`;
  model.will(
    use('write', input, { text: 'Saving \ud83d' }),
    use('read', { path: 'a.md' }),
    say('Done \udc00'),
  );

  const run = await alice.ask('Save \ud83d');

  const reply = 'Saving \ufffd\n\nDone \ufffd';
  expect([run.reply, shownText(await alice.events(run))]).toEqual([reply, reply]);
  expect(resultsOf(model.requests[2])[1].content).toContain('half \ufffd');
  expect(await alice.ask('And?')).toMatchObject({ status: 'succeeded', reply: 'OK' });
});

test("a lone surrogate in the small model's question or answer is made well-formed", async () => {
  const server = await startModel();
  server.small = say(String.raw`{"text": "half \ud83d"}`);
  const model = anthropicModel({ get: async () => API_KEY }, server.url);
  const caller = { model, settings: readSettings({}), signal: new AbortController().signal };
  const question = { instructions: 'Copy \udc00', input: '\ud83d', answer: z.object({ text: z.string() }) };

  expect(await askSmallModel(caller, question)).toEqual({ ok: true, value: { text: 'half \ufffd' } });
});

const ANSWER = 'Take the 9:10 train. It is direct. I will note that you like the window.';
const answerThenSave = use('write', { path: 'seat.md', content: 'Window' }, { text: ANSWER });

test('an answer that came before a tool call, and so as thinking, is asked for again', async () => {
  const { alice, model } = await newWorld();
  model.will(answerThenSave, {}, say(ANSWER));

  const run = await alice.ask('Which train?');

  expect(thinkingOf(model.requests[1])).toMatchObject([{ thinking: '' }, { thinking: '' }]);
  expect(lastWords(model.requests[2])).toContain('Your reply was empty');
  expect(run).toMatchObject({ reply: ANSWER, notices: [] });
  expect(await alice.history()).toEqual(['user: Which train?', `assistant: ${ANSWER}`]);
  expect(await alice.ask('Thanks')).toMatchObject({ reply: 'OK' });
});

test("a sub-agent's empty result is asked for again", async () => {
  const { alice, model, idle } = await newWorld();
  model.will(answerThenSave, {}, say(ANSWER));

  await alice.addTask({ title: 'Trains', assignee: 'main' });
  await idle();

  expect(await alice.inbox()).toEqual([expect.stringContaining(ANSWER)]);
});

test('a silence token is an answer, and is not asked for again', async () => {
  const { alice, model } = await newWorld();
  model.will(say('NO_REPLY'));

  expect(await alice.ask('Thanks')).toMatchObject({ reply: '', notices: [] });
  expect(model.requests).toHaveLength(1);
});
