import { expect, test } from 'vitest';
import { search } from '../../../lib/features/web/search.ts';
import { serve } from '../../support/loopback.ts';

/** A provider that gives these refusals in turn, and then finds nothing. */
async function providerThat(provider, ...refusals) {
  const times = [];
  const url = await serve((_, response) => {
    times.push(performance.now());
    response.writeHead(...(refusals.shift() ?? [200])).end('{"results":[]}');
  });
  return { times, find: (query) => search({ provider, url }, 'key', query, new AbortController().signal) };
}

const limited = (limit, remaining) => [
  429,
  { 'x-ratelimit-limit': limit, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': '1, 900000' },
];

test.each([
  ['brave', limited('1, 2000', '0, 1500')],
  ['brave', limited('50, 0', '0, 0')],
  ['exa', [429]],
])("%s's limit for one second is waited out", async (provider, refusal) => {
  const { find, times } = await providerThat(provider, refusal);

  expect(await find('ferries')).toEqual([]);
  expect(times[1] - times[0]).toBeGreaterThan(900);
});

test.each([
  ['brave', limited('1, 2000', '1, 0'), 'limit on searches is reached'],
  ['exa', [429, { 'retry-after': '60' }], 'limit on searches is reached'],
  ['exa', [402], 'out of credit'],
])('a refusal from %s that will not pass soon is named at once', async (provider, refusal, message) => {
  const { find, times } = await providerThat(provider, refusal);

  await expect(find('ferries')).rejects.toThrow(message);
  expect(times).toHaveLength(1);
});

test('a query of more words than Brave takes is refused for that, and not blamed on the key', async () => {
  const { find, times } = await providerThat('brave');
  const words = (count) => Array(count).fill('a').join(' ');

  await find(words(50));
  await expect(find(words(51))).rejects.toThrow('50 words at most');
  expect(times).toHaveLength(1);
});
