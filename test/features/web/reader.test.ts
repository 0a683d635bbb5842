import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { fetching, lastResult, readerRequests, research, withPages } from '../../support/reader.ts';
import { askedIn, byKind, latch, NEVER, plan, resultsOf, say, use } from '../../support/scripts.ts';

const REPORT_NOW = 'You have no time or room to read more. Write your report now.';

test('a link on a page leads the agent to the reader, and only a second try asks the owner', async () => {
  const { alice, model, outside, at } = await withPages({ '/a': '<a href="/Sark_(isle),_C.I.">Sark</a>' });
  const link = at('/Sark_(isle),_C.I.');
  model.otherwise = byKind({
    chat: plan(fetching(at('/a')), fetching(link), research('Sark'), say('Done.')),
    reader: plan(fetching(at('/a')), fetching(link), say('An isle.')),
  });

  await alice.ask(`Read ${at('/a')} and its links`);

  expect(resultsOf(model.requests.at(-1))[1].content).toMatch(/^Not fetched.*Call web_research/);
  expect([outside.fetched, await alice.approvals()]).toEqual([['/a', '/a', '/Sark_(isle),_C.I.'], []]);

  await alice.patch('/v1/me', { language: 'zh-CN' });
  model.will(fetching(link), say('I have asked.'));
  await alice.ask('Get the exact text');

  expect(await alice.approvals()).toMatchObject([
    { summary: `阅读 ${new URL(link).host} 上的网页\n网址：${link}` },
  ]);
});

test('the owner is not asked for a fetch that is known to fail', async () => {
  const { alice, model, at } = await withPages({});
  model.will(
    fetching(at('/a')),
    fetching(at('/film.mp4'), at('/a').replace('http', 'ftp'), at('/paper.pdf')),
  );

  await alice.ask(`Read ${at('/a')}`);

  expect(resultsOf(model.requests.at(-1))[1].content).toContain('cannot be read');
  expect((await alice.approvals()).map(({ input }) => input.url)).toEqual([at('/paper.pdf')]);
});

test('where the owner confirms each use of the web there is no reader, and a link asks at once', async () => {
  const { alice, model, at } = await withPages({ '/a': '<a href="/b">B</a>' });
  model.will(fetching(at('/a')), say('Read.'));
  await alice.ask(`Read ${at('/a')}`);
  await alice.patch(`${A}/trust`, { levels: { web: 'confirm' } });

  model.will(research('B'), fetching(at('/b')), say('I have asked.'));
  await alice.ask('And its link?');

  expect(readerRequests(model)).toEqual([]);
  expect(await alice.approvals()).toMatchObject([{ tool: 'web_fetch', input: { url: at('/b') } }]);
});

test('a reader is told to report when it is short of steps, room or time', async () => {
  const { alice, model, clock, at } = await withPages(
    { '/long': 'word '.repeat(4000) },
    { env: { WAKEFUL_MAX_STEPS: '6', WAKEFUL_CONTEXT_TOKENS: '14000' } },
  );
  const pagesRead = async (path, beforeStep = () => {}) => {
    model.otherwise = byKind({
      chat: plan(research(at(path)), say('Done.')),
      reader(request) {
        beforeStep();
        return lastResult(request) === REPORT_NOW ? say('My report.') : fetching(at(path));
      },
    });
    await alice.ask('Research', { session: `s${model.requests.length}` });
    expect(lastResult(model.requests.at(-1))).toContain('My report.');
    return resultsOf(readerRequests(model).at(-1)).length - 1;
  };

  expect(await pagesRead('/short')).toBe(4);
  expect(await pagesRead('/long')).toBe(3);
  expect(await pagesRead('/short', () => clock.moveTo(clock.now() + 2 * MINUTE))).toBe(2);
});

test('a turn may use four readers, and they share its ten searches', async () => {
  const { alice, model, outside } = await withPages({});
  const thrice = ({ tools }) => ({ tools: [...tools, ...tools, ...tools] });
  model.otherwise = byKind({
    chat: plan(thrice(research('Ferries')), thrice(research('Trains')), say('Done.')),
    reader: plan(thrice(use('web_search', { query: 'times' })), say('Found.')),
  });

  await alice.ask('Research');

  expect(readerRequests(model)).toHaveLength(4 * 2);
  expect(lastResult(model.requests.at(-1))).toMatch(/^Not started: one turn may use 4 readers/);
  expect(outside.searches).toHaveLength(10);
});

test("a reader spends from its run's cap", async () => {
  const { alice, model, at } = await withPages({});
  model.otherwise = byKind({ chat: plan(research(at('/a')), say('Done.')), reader: say('Found.') });
  const { usage } = await alice.ask('Research');
  const capped = await withPages({}, { env: { WAKEFUL_MAX_RUN_USD: String(usage.costUsd / 4) } });
  capped.model.otherwise = model.otherwise;

  const run = await capped.alice.ask('Research');

  expect([readerRequests(model).length, readerRequests(capped.model).length]).toEqual([1, 0]);
  expect(run.error.code).toBe('run_budget_reached');
});

test('stopping the turn stops its reader', async () => {
  const { alice, model, live } = await withPages({});
  const reading = latch();
  model.will(research('Ferries'), () => {
    reading.open();
    return say('So', { hold: NEVER });
  });
  const run = await alice.send('Research');
  await reading.opened;

  await alice.post(`/v1/runs/${run.id}/cancel`);

  expect((await alice.ended(run)).status).toBe('cancelled');
  await live(5 * MINUTE);
  expect(readerRequests(model)).toHaveLength(1);
});

test.each(['a crash', 'a shutdown'])('after %s the reader goes on from where it was', async (event) => {
  const fuse = new Fuse();
  const { alice, model, outside, at, kill, restart } = await withPages({}, { around: fuse.around });
  const reading = latch();
  model.will(research(at('/a')), fetching(at('/a')), () => {
    reading.open();
    return say('So', { hold: NEVER });
  });
  model.otherwise = byKind({ reader: say('Found.'), chat: (request) => say(lastResult(request)) });
  const run = await alice.send('Research');
  await reading.opened;

  await (event === 'a crash' ? kill(fuse, MINUTE) : restart());

  expect((await alice.ended(run)).reply).toBe(`The reader fetched:\n${at('/a')}\n\nIts report:\nFound.`);
  expect(outside.fetched).toEqual(['/a']);
});

test("a tainted schedule's reader is given the schedule's own text", async () => {
  const { alice, model, live, at } = await withPages({});
  model.otherwise = byKind({
    wake: plan(fetching(at('/news')), research('Something else'), say('')),
    reader: say('Found.'),
  });
  await alice.addSchedule({
    schedule: { kind: 'every', everyMs: HOUR },
    message: `Follow up ${at('/news')}`,
  });

  await live(HOUR);

  expect(askedIn(readerRequests(model)[0])).toContain(`Follow up ${at('/news')}`);
  expect(askedIn(readerRequests(model)[0])).not.toContain('Something else');
});

test("a call's result carries the call in the user's words", async () => {
  const { alice, model } = await withPages({});
  await alice.patch('/v1/me', { language: 'zh-TW' });
  model.will(use('web_search', { query: '渡輪\n時刻' }), research('Made up'), say('Found.'), say('Done.'));

  const events = await alice.events(await alice.ask('渡輪幾點開？'));

  expect(events.filter(({ type }) => type === 'tool_result').map(({ text }) => text)).toEqual([
    '在網路上搜尋「渡輪 時刻」',
    '上網查詢「渡輪幾點開？」的資料',
  ]);
});
