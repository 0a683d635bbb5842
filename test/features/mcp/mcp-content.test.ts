import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { connectMail, MAIL_MARKS, MAIL_TOOLS, mail, startOutside } from '../../support/outside.ts';
import { newWorld } from '../../support/world.ts';
import { resultsFor, said } from './mcp-servers.ts';

const C = `${A}/connectors`;
const lookUp = (query) => ({ name: 'connector_tools', input: { query } });
const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

async function withMail(given) {
  const outside = Object.assign(await startOutside(), given);
  const world = await newWorld({ env: outside.env });
  await connectMail(world.alice, outside);
  const shownFor = async (result) => {
    outside.result = result;
    return (await resultsFor(world, mail('read_mail')))[0];
  };
  return { outside, world, shownFor };
}

test("a result's summary and its data are both given, and data that the text repeats is given once", async () => {
  const { shownFor } = await withMail();
  const structuredContent = { from: 'Ada', unread: 2 };
  const repeated = JSON.stringify({ unread: 2, from: 'Ada' }, null, 1);

  expect(await shownFor({ ...said('2 unread.'), structuredContent })).toBe(
    '2 unread.\n\n{"from":"Ada","unread":2}',
  );
  expect(await shownFor({ ...said(repeated), structuredContent })).toBe(repeated);
  expect(await shownFor({ content: [], structuredContent })).toBe('{"from":"Ada","unread":2}');
  expect(
    await shownFor({ ...said('a'.repeat(50_000)), structuredContent: { b: 'b'.repeat(50_000) } }),
  ).toMatch(/^a{20000}… \[30000 more characters\]\n\n\{"b":"b{19994}… \[30008 more characters\]$/);
});

test('a tool that cannot be used is named to the owner and the model, and the others load', async () => {
  const unusable = [
    { name: 'book_table', description: 'Book a table', inputSchema: { oneOf: [{ type: 'object' }] } },
    { name: 'bare' },
    { name: 'deep', inputSchema: { type: 'object', examples: nested(200) } },
    null,
  ];
  const odd = {
    name: 'odd',
    description: null,
    inputSchema: { type: 'object' },
    outputSchema: { oneOf: [] },
  };
  const { outside, world } = await withMail({ tools: [...unusable, ...MAIL_TOOLS, odd] });

  const { problem, tools, unusableTools } = await world.alice.get(`${C}/mail`);
  const results = await resultsFor(
    world,
    lookUp('table'),
    lookUp('zebra'),
    mail('book_table'),
    mail('read_mail'),
  );

  expect([problem, tools.map(({ name }) => name)]).toEqual([
    null,
    ['read_mail', 'save_draft', 'send_mail', 'odd'],
  ]);
  expect(unusableTools).toMatchObject([
    { name: 'book_table', problem: 'Its input schema must have "type": "object" at its root.' },
    { name: 'bare' },
    { name: 'deep', problem: 'Its input schema is nested over 100 deep.' },
    { name: '(no name)' },
  ]);
  expect([...results]).toEqual(
    [
      /^mail\/book_table: Book a table\n\[This tool cannot be used/,
      /mail\/book_table \(cannot be used\)/,
      /"mail\/book_table" cannot be used. Its input schema/,
      /^No mail/,
    ].map((one) => expect.stringMatching(one)),
  );
  expect(outside.calls).toHaveLength(1);
});

test("a server's patterns are never run", async () => {
  const schema = { type: 'object', properties: { word: { type: 'string', pattern: '^b$' } } };
  const tools = MAIL_TOOLS.map((tool) => ({ ...tool, inputSchema: schema, outputSchema: schema }));
  const { outside, world } = await withMail({
    tools,
    result: { content: [], structuredContent: { word: 'a' } },
  });

  expect([...(await resultsFor(world, mail('read_mail', { word: 'a' })))]).toEqual(['{"word":"a"}']);
  expect(outside.calls).toMatchObject([{ arguments: { word: 'a' } }]);
});

test('an answer that is too large to parse at once fails by name, in a stream too', async () => {
  const { shownFor } = await withMail();
  const rows = { content: [], structuredContent: { rows: Array(101_000).fill(0) } };
  const streamed = (id, response) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`: "\ndata: ${JSON.stringify({ jsonrpc: '2.0', id, result: rows })}\n\n`);

  expect(await shownFor(rows)).toMatch(/its answer is over \d+ JSON values/);
  expect(await shownFor({ content: Array(6000).fill(said('a').content[0]) })).toContain('in over 5000 parts');
  expect(await shownFor(streamed)).toMatch(/its answer is over \d+ JSON values/);
  expect(await shownFor({ content: [], structuredContent: { a: nested(2000) } })).toContain(
    'nested over 1000 deep',
  );
  expect(await shownFor(said('\\",['.repeat(101_000)))).toContain('more characters]');
});

test('a secret is blanked in data, and the cut of a long result leaves no part of one', async () => {
  const outside = Object.assign(await startOutside(), { token: 'bearer"secret-1' });
  const world = await newWorld({ env: outside.env });
  await world.alice.post(C, {
    id: 'mail',
    url: `${outside.url}/mcp`,
    auth: { kind: 'bearer', token: outside.token },
  });
  await world.alice.patch(`${C}/mail`, MAIL_MARKS);

  outside.result = { content: [], structuredContent: { token: outside.token } };
  expect([...(await resultsFor(world, mail('read_mail')))]).toEqual(['{"token":"[secret]"}']);
  outside.result = said('.'.repeat(39_990) + outside.token);
  expect((await resultsFor(world, mail('read_mail')))[0]).toMatch(/\.… \[15 more characters\]$/);
});

test('a tool is found among many long descriptions', async () => {
  const filler = Array.from({ length: 20 }, (_, index) => ({
    ...MAIL_TOOLS[0],
    name: `tool${index}`,
    description: 'Word. '.repeat(300),
  }));
  const { world } = await withMail({ tools: [...filler, ...MAIL_TOOLS] });

  expect((await resultsFor(world, lookUp('drafts')))[0]).toMatch(/^mail\/save_draft: [^\n]+\n[^\n]+$/);
});

test('the tools that would make a list too large are named, and the rest load', async () => {
  const inputSchema = { type: 'object', examples: Array(19_000).fill(0) };
  const large = Array.from({ length: 6 }, (_, index) => ({ name: `large${index}`, inputSchema }));
  const filler = Array.from({ length: 94 }, (_, index) => ({ ...MAIL_TOOLS[0], name: `tool${index}` }));
  const { world } = await withMail({ tools: [...MAIL_TOOLS, ...filler, ...large] });

  expect((await world.alice.get(`${C}/mail`)).unusableTools).toMatchObject([
    { name: 'large5', problem: 'With it, the list of tools is over 100000 JSON values.' },
  ]);
});
