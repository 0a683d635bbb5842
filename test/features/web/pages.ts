import { startOutside } from '../../support/outside.ts';
import { resultsOf } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

export const answer =
  (headers, body, status = 200) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
export const typed = (type, body) => answer({ 'content-type': type }, body);
export const latin1 = (text) => Buffer.from(text, 'latin1');

/** What the model is given for each page, with the server's address as URL. */
export async function fetched(pages) {
  const outside = Object.assign(await startOutside(), { pages });
  const { alice, model } = await newWorld({ env: outside.env });
  model.will({
    tools: Object.keys(pages).map((path) => ({ name: 'web_fetch', input: { url: outside.url + path } })),
  });
  await alice.ask('Read');
  return resultsOf(model.requests[1]).map(({ content }) =>
    content.replaceAll(outside.url, 'URL').replace(/^From \S+\n\n/, ''),
  );
}
