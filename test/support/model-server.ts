import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { objection, partsOf, Request, sign, tokensIn } from './model-rules.ts';
import { PromptCache, type PromptUsage } from './prompt-cache.ts';

export const API_KEY = 'test-key';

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

export type Bill = PromptUsage & { model: string; output_tokens: number };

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
  /** The cache's clock. */
  now: () => number = Date.now;
  /** What each call that was answered is billed for. */
  readonly bills: Bill[] = [];
  url = '';
  readonly #script: Script[] = [];
  readonly #cache = new PromptCache();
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
    const startedAt = this.now();
    const answer = typeof script === 'function' ? await script(request) : script;
    if (answer.error) return refuse(response, answer.error);
    const prompt = this.#cache.use(request, startedAt);
    const output_tokens = tokensIn([answer.text, answer.tools ?? []]);
    this.bills.push({ ...prompt, model: request.model, output_tokens });
    return this.#stream(response, request, answer, prompt);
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

  async #stream(
    response: ServerResponse,
    request: Request,
    answer: Answer,
    prompt: PromptUsage,
  ): Promise<void> {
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
    const usage = { ...prompt, output_tokens: 1 };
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

function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')];
}
