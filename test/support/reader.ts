import { startOutside } from './outside.ts';
import { askedIn, kindOf, resultsOf, use } from './scripts.ts';
import { newWorld } from './world.ts';

export const research = (question) => use('web_research', { question });
export const fetching = (...urls) => ({ tools: urls.map((url) => ({ name: 'web_fetch', input: { url } })) });
export const lastResult = (request) => resultsOf(request).at(-1)?.content;
export const readerRequests = (model) => model.requests.filter((request) => kindOf(request) === 'reader');

/** The addresses in a reader's brief, or in the last page that it read. */
export const linksFor = (request) =>
  (lastResult(request)?.replace(/^From \S+/, '') ?? askedIn(request)).match(/http:[^\s)]+/g) ?? [];

/** A world with these pages outside it. `at` gives a page's address. */
export async function withPages(pages, { env, ...options } = {}) {
  const outside = Object.assign(await startOutside(), { pages });
  const world = await newWorld({ env: { ...outside.env, ...env }, ...options });
  return Object.assign(world, { outside, at: (path) => outside.url + path });
}
