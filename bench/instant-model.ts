import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { pause } from '../lib/platform/clock.ts';

const DIMENSIONS = 384;

export type InstantModel = Awaited<ReturnType<typeof startInstantModel>>;

/** Answers any Messages request with "OK", checking nothing. It also gives embeddings, which cost nothing to make. */
export async function startInstantModel() {
  const server = createServer(async (request, response) => {
    const body = await readBody(request).catch(() => '{}');
    if (request.url?.endsWith('/embeddings')) return embed(JSON.parse(body).input, response);
    model.first ??= body;
    if (model.delayMs > 0) await pause(model.delayMs);
    return reply(response);
  });
  await once(server.listen(0, '127.0.0.1', 1024), 'listening');
  const address = server.address();
  const model = {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}`,
    delayMs: 0,
    first: undefined as string | undefined,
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

function reply(response: ServerResponse): void {
  const usage = { input_tokens: 100, output_tokens: 1 };
  const events = {
    message_start: {
      message: { id: 'msg_1', type: 'message', role: 'assistant', model: 'instant', content: [], usage },
    },
    content_block_start: { index: 0, content_block: { type: 'text', text: '' } },
    content_block_delta: { index: 0, delta: { type: 'text_delta', text: 'OK' } },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: 'end_turn' }, usage },
    message_stop: {},
  };
  const lines = Object.entries(events).map(
    ([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`,
  );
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
