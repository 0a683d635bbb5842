import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { pause } from '../lib/platform/clock.ts';
import { randomId } from '../lib/platform/ids.ts';

const DIMENSIONS = 384;

const SLOW_MS = 5000;

/** A message that holds this is answered only after five seconds. */
export const SLOW = 'Take your time.';

const CALL = 'Call: ';
type Call = { name: string; input: object };

/** The text of a message that the model answers with these tool calls. */
export const toolCalls = (calls: Call[]) => CALL + JSON.stringify(calls);

export type InstantModel = Awaited<ReturnType<typeof startInstantModel>>;

/** Answers any Messages request with "OK", checking nothing. It also gives embeddings, which cost nothing to make. */
export async function startInstantModel() {
  const server = createServer(async (request, response) => {
    const body = await readBody(request).catch(() => '{}');
    if (request.url?.endsWith('/embeddings')) return embed(JSON.parse(body).input, response);
    model.first ??= body;
    if (model.delayMs > 0) await pause(model.delayMs);
    if (!body.includes(CALL) && !body.includes(SLOW)) return reply(response, []);
    model.last = JSON.stringify(JSON.parse(body).messages.at(-1));
    const said: string = JSON.parse(model.last).content.at(-1).text ?? '';
    if (said.startsWith(CALL)) return reply(response, JSON.parse(said.slice(CALL.length)));
    if (said.includes(SLOW)) await pause(SLOW_MS);
    return reply(response, []);
  });
  await once(server.listen(0, '127.0.0.1', 1024), 'listening');
  const address = server.address();
  const model = {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}`,
    delayMs: 0,
    first: undefined as string | undefined,
    /** The last message of the latest request that was told to call a tool. */
    last: undefined as string | undefined,
    /** Of the first request since this was last asked. */
    takePromptBytes(): number {
      const { system, tools } = JSON.parse(model.first ?? '{}');
      model.first = undefined;
      return Buffer.byteLength(JSON.stringify([system, tools]));
    },
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}

function reply(response: ServerResponse, calls: Call[]): void {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const blocks =
    calls.length === 0
      ? [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text: 'OK' },
          ],
        ]
      : calls.map(({ name, input }) => [
          { type: 'tool_use', id: `toolu_${randomId()}`, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]);
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'instant', content: [], usage };
  const events = [
    { type: 'message_start', message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
  const lines = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
}

function embed(texts: string[], response: ServerResponse): void {
  const data = texts.map((text, index) => {
    const embedding = new Array<number>(DIMENSIONS).fill(0);
    for (const word of text.split(/\W+/))
      embedding[[...word].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % DIMENSIONS, 7)] = 1;
    return { index, embedding };
  });
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
}
