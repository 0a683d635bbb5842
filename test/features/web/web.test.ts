import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { serve } from '../../support/loopback.ts';
import { startOutside } from '../../support/outside.ts';
import { resultsOf, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';
import { answer, fetched, latin1, typed } from './pages.ts';

test('a page is read in its own encoding', async () => {
  const results = await fetched({
    '/header': typed('text/plain; charset=GBK', latin1('\xba\xbc\xd6\xdd')),
    '/meta': typed('text/html', latin1('<meta charset="shift_jis"><p>\x93\x8c\x8b\x9e')),
    '/bom': typed('text/plain; charset=latin1', Buffer.from('\ufeffOsaka', 'utf16le')),
    '/guess': typed('text/plain; charset=nonsense', latin1('caf\xe9 \x80')),
    '/json': typed('application/json', '{"a":"é"}'),
  });

  expect(results).toEqual(['杭州', '東京', 'Osaka', 'café €', '{"a":"é"}']);
});

test('size, depth, redirects and type each have a limit, and say so', async () => {
  const results = await fetched({
    '/bomb': answer(
      { 'content-type': 'text/plain', 'content-encoding': 'gzip' },
      gzipSync(Buffer.alloc(20_000_000, 'a')),
    ),
    '/deep': `${'<div>'.repeat(40_000)}`.replace('<div>', '<div>Top'),
    '/loop': answer({ location: '/loop' }, '', 302),
    '/picture': typed('image/png', 'x'),
    '/gone': answer({}, 'No', 404),
    '/cut': (request) => request.socket.destroy(),
  });

  expect(results).toEqual(
    [
      /too large.*\n\n.2077152 more characters. Read on from offset 20000/,
      /^Top\n\n.*plain text.*nested over 100 deep/,
      /redirects more than 5/,
      /image\/png/,
      /answered 404/,
      /could not be fetched/,
    ].map((one) => expect.stringMatching(one)),
  );
});

test('an address that is not listed is refused, directly and at a redirect or a refresh, and taints nothing', async () => {
  let reached = 0;
  const unlisted = await serve((_, response) => response.end(String(++reached)));
  const { alice, model } = await newWorld();
  model.will(use('web_fetch', { url: unlisted }));

  expect(await alice.ask('Read')).toMatchObject({ trust: 'trusted' });
  const redirected = await fetched({
    '/a': answer({ location: unlisted }, '', 307),
    '/b': `<meta http-equiv="refresh" content="0; url=${unlisted}">`,
  });

  expect([resultsOf(model.requests[1])[0].content, ...redirected, reached]).toEqual([
    expect.stringContaining('private'),
    expect.stringContaining('private'),
    expect.stringContaining('private'),
    0,
  ]);
  expect(model.requests[0].tools.map(({ name }) => name)).not.toContain('web_search');
});

test.each(['brave', 'exa'])(
  'a search goes through %s, and a tainted run may make only ten',
  async (provider) => {
    const outside = await startOutside();
    const { alice, model } = await newWorld({ env: { ...outside.env, WAKEFUL_SEARCH: provider } });
    model.will(use('web_search', { query: '渡轮 & more' }), {
      tools: Array(12).fill({ name: 'web_search', input: { query: 'again' } }),
    });

    await alice.ask('Search');

    expect(resultsOf(model.requests[1])[0].content).toContain(`Hit 1\n${outside.url}/hit1\nA result.`);
    expect(outside.searches).toEqual(['渡轮 & more', ...Array(10).fill('again')]);
  },
);
