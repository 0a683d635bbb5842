import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { objection, pagesIn, partsOf, prefixHashes, Request, sign } from './model-rules.ts';

export const API_KEY = 'test-key';

const CHARS_PER_TOKEN = 2.5;
const LOOKBACK_BLOCKS = 20;

/** Before a tool call, current models return more than a sentence or two as an empty thinking block. */
const isShortNote = (text: string) =>
  text.length <= 200 &&
  [...new Intl.Segmenter('en', { granularity: 'sentence' }).segment(text.trim())].length <= 2;

export interface Answer {
  text?: string;
  /** An input that is a string is sent as it is, JSON or not. */
  tools?: { name: string; input: unknown; id?: string }[];
  stop?: string;
  /** Awaited after the text is streamed. */
  hold?: Promise<unknown>;
  /** After the text: an error event of this type, or `drop` to cut the connection. */
  breakWith?: string;
  /** Instead of a stream. */
  error?: { status: number; type: string; message?: string; code?: string; retryAfter?: string };
}

export type Script = Answer | ((request: Request) => Answer | Promise<Answer>);

/** Speaks the Messages API to the real SDK. It answers from a script, and refuses what the real API refuses. */
export class ModelServer {
  /** Those that passed the rules. */
  readonly requests: Request[] = [];
  /** Calls for JSON, which are those to the small model. They have a script of their own. */
  readonly smallRequests: Request[] = [];
  small: Script = { error: { status: 500, type: 'api_error' } };
  readonly rejections: string[] = [];
  /** Used once the script has run out. */
  otherwise: Script = { text: 'OK' };
  contextTokens = 1_000_000;
  url = '';
  readonly #script: Script[] = [];
  readonly #cached = new Set<string>();
  readonly #paused = new Set<string>();
  readonly #http = createServer((incoming, response) => void this.#serve(incoming, response));

  async start(): Promise<this> {
    await once(this.#http.listen(0, '127.0.0.1'), 'listening');
    const address = this.#http.address();
    this.url = `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}`;
    return this;
  }

  stop(): void {
    this.#http.close().closeAllConnections();
  }

  will(...script: Script[]): void {
    this.#script.push(...script);
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await readBody(incoming).catch(() => undefined);
    if (body === undefined) return;
    if (incoming.headers.authorization !== `Bearer ${API_KEY}`) {
      return refuse(response, { status: 401, type: 'authentication_error', message: 'invalid API key' });
    }
    const request = this.#check(incoming, body);
    if (typeof request === 'string') {
      this.rejections.push(request);
      return refuse(response, { status: 400, type: 'invalid_request_error', message: request });
    }
    const isSmall = request.output_config?.format !== undefined;
    (isSmall ? this.smallRequests : this.requests).push(request);
    const script = isSmall ? this.small : (this.#script.shift() ?? this.otherwise);
    const answer = typeof script === 'function' ? await script(request) : script;
    return answer.error ? refuse(response, answer.error) : this.#stream(response, request, answer);
  }

  #check({ url, headers }: IncomingMessage, body: string): Request | string {
    if (url !== '/v1/messages' || !headers['anthropic-version']) return 'Not a Messages API request.';
    if (body.length > 32_000_000) return 'The request is too large.';
    let isWellFormed = true;
    const json = JSON.parse(body, (key, value) => {
      isWellFormed &&= key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed());
      return value;
    });
    if (!isWellFormed) return 'The request body is not valid JSON: no low surrogate in string';
    const parsed = Request.safeParse(json);
    if (!parsed.success)
      return parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ');
    const tokens = tokensIn(partsOf(parsed.data));
    if (tokens > this.contextTokens)
      return `prompt is too long: ${tokens} tokens > ${this.contextTokens} maximum`;
    return objection(parsed.data, this.#paused) ?? parsed.data;
  }

  async #stream(response: ServerResponse, request: Request, answer: Answer): Promise<void> {
    const { text, tools = [], stop = tools.length > 0 ? 'tool_use' : 'end_turn' } = answer;
    const send = (type: string, data: object = {}) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    let index = 0;
    const block = (content_block: object, deltas: object[]) => {
      send('content_block_start', { index, content_block });
      for (const delta of deltas) send('content_block_delta', { index, delta });
      send('content_block_stop', { index: index++ });
    };
    const id = randomUUID();
    const signature = sign(request, id);
    if (stop === 'pause_turn') this.#paused.add(signature);

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const usage = { ...this.#promptUsage(request), output_tokens: 1 };
    send('message_start', {
      message: {
        id: `msg_${id}`,
        type: 'message',
        role: 'assistant',
        model: request.model,
        content: [],
        usage,
      },
    });
    send('ping');
    const think = (signed: string) =>
      block({ type: 'thinking', thinking: '', signature: '' }, [
        { type: 'signature_delta', signature: signed },
      ]);
    think(signature);
    if (text !== undefined && tools.length > 0 && !isShortNote(text)) think(sign(request, randomUUID(), id));
    else if (text !== undefined) {
      block(
        { type: 'text', text: '', citations: null },
        halves(text).map((half) => ({ type: 'text_delta', text: half })),
      );
    }
    await answer.hold;
    if (answer.breakWith === 'drop') return void response.destroy();
    if (answer.breakWith) {
      send('error', { error: { type: answer.breakWith, message: 'Broken in mid-stream' } });
      return void response.end();
    }
    for (const { name, input, id: callId = `toolu_${randomUUID()}` } of tools) {
      const deltas = halves(typeof input === 'string' ? input : JSON.stringify(input)).map((half) => ({
        type: 'input_json_delta',
        partial_json: half,
      }));
      block({ type: 'tool_use', id: callId, name, input: {}, caller: { type: 'direct' } }, deltas);
    }
    const stop_details =
      stop === 'refusal' ? { type: 'refusal', category: 'cyber', explanation: null } : null;
    const delta = { stop_reason: stop, stop_sequence: null, stop_details };
    send('message_delta', { delta, usage: { output_tokens: tokensIn([text, tools]) } });
    send('message_stop');
    response.end();
  }

  /** A breakpoint finds an earlier entry up to 20 blocks before it, and leaves one of its own. */
  #promptUsage(request: Request) {
    const parts = partsOf(request);
    const hashes = prefixHashes(parts).map((hash) => request.model + hash);
    const ends = parts.flatMap((part, index) => (part.cache_control ? [index + 1] : []));
    const reachable = (length: number) =>
      ends.some((end) => length <= end && end - length <= LOOKBACK_BLOCKS);
    const read = Math.max(
      0,
      hashes.findLastIndex((hash, length) => this.#cached.has(hash) && reachable(length)),
    );
    const written = ends.at(-1) ?? 0;
    for (const end of ends) this.#cached.add(hashes[end] ?? '');
    return {
      cache_read_input_tokens: tokensIn(parts.slice(0, read)),
      cache_creation_input_tokens: tokensIn(parts.slice(read, written)),
      input_tokens: tokensIn(parts.slice(written)),
    };
  }
}

function refuse(
  response: ServerResponse,
  { status, type, message = type, code, retryAfter }: NonNullable<Answer['error']>,
): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    ...(retryAfter && { 'retry-after': retryAfter }),
  });
  response.end(
    JSON.stringify({
      type: 'error',
      error: { type, message, ...(code && { details: { error_code: code } }) },
    }),
  );
}

function tokensIn(parts: unknown[]): number {
  const json = parts.map((part) =>
    JSON.stringify(part, (key, value) => (key === 'cache_control' || key === 'source' ? undefined : value)),
  );
  return Math.ceil(json.join('').length / CHARS_PER_TOKEN) + pagesIn(parts) * 2500;
}

function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')];
}
