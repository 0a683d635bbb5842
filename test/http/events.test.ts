import { expect, test } from 'vitest';
import { DAY } from '../../lib/platform/clock.ts';
import { parseSse, shownText } from '../support/client.ts';
import { latch, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

async function finishedRun() {
  const world = await newWorld();
  world.model.will(use('ls', {}, { text: 'Looking.\ndata: {"not":"an event"}\n' }), say('Found it.'));
  return { ...world, run: await world.alice.ask('Look') };
}

test('SSE and polling give the same events, which add up to the reply, from any point', async () => {
  const { alice, run } = await finishedRun();
  const events = await alice.events(run);
  const path = `/v1/runs/${run.id}/events`;

  expect(events.map(({ type }) => type).filter((type) => type !== 'text')).toEqual([
    'started',
    'tool',
    'tool_result',
    'done',
  ]);
  expect(events.map(({ id }) => id)).toEqual(events.map((_, index) => index + 1));
  expect(events.at(-1).run).toEqual(run);
  expect(shownText(events)).toBe(run.reply);
  for (let seen = 0; seen <= events.length; seen++) {
    const stream = await alice.request('GET', path, { headers: { 'Last-Event-ID': String(seen) } });
    expect(parseSse(stream.text)).toEqual(events.slice(seen));
    expect(await alice.get(`${path}?cursor=${seen}&limit=1`)).toEqual({
      items: events.slice(seen, seen + 1),
      nextCursor: seen + 1 >= events.length ? null : String(seen + 1),
    });
  }
});

test('text streams while the model is still talking, and a client that leaves can resume', async () => {
  const { alice, model, fetch } = await newWorld();
  const talking = latch();
  model.will(use('ls', {}, { text: 'So far', hold: talking.opened }), say('and the rest.'));
  const run = await alice.send('Hi');
  const path = `/v1/runs/${run.id}/events`;

  let received = '';
  const response = await fetch(path, { headers: { authorization: `Bearer ${alice.token}` } });
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    received += chunk;
    if (received.includes('far')) break;
  }
  const before = parseSse(received);
  const resuming = alice.request('GET', path, { headers: { 'Last-Event-ID': String(before.at(-1).id) } });
  talking.open();

  expect(shownText([...before, ...parseSse((await resuming).text)])).toBe('So far\n\nand the rest.');
});

test('a poll can wait for the next event', async () => {
  const world = await newWorld({ working: false });
  const run = await world.alice.send('Hi');
  const path = `/v1/runs/${run.id}/events`;
  expect(await world.alice.get(path)).toEqual({ items: [], nextCursor: '0' });

  const polling = world.alice.get(`${path}?wait=20`);
  world.startWorking();

  expect((await polling).items[0]).toEqual({ id: 1, at: '2026-03-02T09:00:00.000Z', type: 'started' });
});

test('once the events have expired, a stream still ends with the result', async () => {
  const { alice, run, platform, clock } = await finishedRun();
  platform.table.removeExpired(clock.now() + 8 * DAY);
  expect(await alice.events(run)).toMatchObject([{ type: 'done', run }]);
});
