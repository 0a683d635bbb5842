import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { ApiError, type Client, type NewMessage, type Run } from '../client/index.ts';
import { pause, SECOND } from '../platform/clock.ts';
import type { Environment } from '../platform/environment.ts';
import { systemCodeOf } from '../platform/fault.ts';
import { connect, Refused } from './client.ts';
import { fileLines, printable, printEvents } from './print-events.ts';

export interface ChatOptions {
  agent: string;
  session: string;
  /** Paths of the files to send with the first message. */
  attach?: string[];
  json: boolean;
}

type Attachment = NonNullable<NewMessage['files']>[number];

const LISTEN_MS = 2 * SECOND;
/** What a shell reports for a program that SIGPIPE has ended. Node ignores that signal. */
const BROKEN_PIPE = 141;
const HINT = 'Type a message. /reset starts afresh; Ctrl-C stops a reply, or leaves.';

export async function chat(
  environment: Environment,
  message: string | undefined,
  options: ChatOptions,
): Promise<void> {
  const conversation = new Conversation(connect(environment), options);
  process.on('SIGINT', () => conversation.interrupt());
  process.stdout.on('error', (error) => {
    if (systemCodeOf(error) === 'EPIPE') process.exit(BROKEN_PIPE);
    throw error;
  });
  if (message !== undefined) return conversation.say(message);

  await conversation.check();
  const { stdin, stdout } = process;
  const interactive = Boolean(stdin.isTTY && stdout.isTTY) && !options.json;
  const lines = createInterface({ input: stdin, output: interactive ? stdout : undefined, prompt: '\n> ' });
  lines.on('SIGINT', () => conversation.interrupt());
  let open = true;
  lines.once('close', () => {
    open = false;
  });

  if (interactive) console.log(HINT);
  if (interactive) lines.prompt();
  const leaving = new AbortController();
  const show = (text: string) => {
    stdout.write(`\r\x1b[K${printable(text)}\n`);
    if (open) lines.prompt(true);
  };
  if (interactive) void conversation.listen(show, leaving.signal);

  for await (const line of lines) {
    if (['/exit', '/quit'].includes(line.trim())) break;
    await conversation.handle(line);
    if (interactive && open) lines.prompt();
  }

  leaving.abort();
  lines.close();
  if (interactive) process.exitCode = 0;
  else await conversation.sendUnsentFiles();
}

function readAttachment(path: string): Attachment {
  try {
    return { name: basename(path), bytes: readFileSync(path) };
  } catch (cause) {
    throw new Refused(`--attach: ${path} cannot be read (${systemCodeOf(cause)}).`, { cause });
  }
}

class Conversation {
  readonly #client: Client;
  readonly #options: ChatOptions;
  readonly #ownRunIds = new Set<string>();
  readonly #unsentFiles: Attachment[];
  #currentRunId: string | undefined;

  constructor(client: Client, options: ChatOptions) {
    this.#client = client;
    this.#options = options;
    this.#unsentFiles = options.attach?.map(readAttachment) ?? [];
  }

  /** Fails before the user has typed anything, if there is no such server or agent. */
  async check(): Promise<void> {
    await this.#client.call('GET /v1/agents/{agent}', { agent: this.#options.agent });
  }

  async handle(line: string): Promise<void> {
    try {
      if (line.trim() === '/reset') await this.#reset();
      else if (line.trim() !== '') await this.say(line);
    } catch (error) {
      if (!(error instanceof Refused || error instanceof ApiError)) throw error;
      console.error(error.message);
      process.exitCode = 1;
    }
  }

  async say(text: string): Promise<void> {
    const { agent, session, json } = this.#options;
    const { id } = await this.#client.send(agent, { session, text, files: this.#unsentFiles.splice(0) });
    this.#currentRunId = id;
    this.#ownRunIds.add(id);
    const run = await (json ? this.#printJson(id) : printEvents(this.#client.events(id)));
    this.#currentRunId = undefined;
    if (run?.status !== 'succeeded') process.exitCode = 1;
  }

  async sendUnsentFiles(): Promise<void> {
    if (this.#unsentFiles.length > 0) await this.say('');
  }

  /** Shows what the agent sends unasked, between replies. The inbox keeps whatever this misses. */
  async listen(show: (text: string) => void, signal: AbortSignal): Promise<void> {
    const { agent, session } = this.#options;
    let last: string | undefined;
    for (; !signal.aborted; await pause(LISTEN_MS, signal)) {
      const page = await this.#client.list('GET /v1/inbox', { query: { agent } }, 10).catch(() => undefined);
      if (!page || this.#currentRunId || signal.aborted) continue;

      const fresh = page.items.filter(
        (item) => last !== undefined && item.id > last && item.session === session,
      );
      // A turn's own question about a held call has been printed as a notice.
      for (const item of fresh.reverse()) {
        if (item.kind !== 'approval' || !this.#ownRunIds.has(item.runId ?? ''))
          show([item.text, ...fileLines(item)].filter(Boolean).join('\n'));
      }
      last = page.items[0]?.id ?? '';
    }
  }

  interrupt(): void {
    const running = this.#currentRunId;
    if (!running) process.exit(0);
    this.#currentRunId = undefined;
    this.#client.call('POST /v1/runs/{id}/cancel', { id: running }).catch(() => process.exit(1));
  }

  async #printJson(id: string): Promise<Run | undefined> {
    for await (const event of this.#client.events(id)) {
      if (event.type !== 'done') continue;
      console.log(JSON.stringify(event.run));
      return event.run;
    }
    return undefined;
  }

  async #reset(): Promise<void> {
    const { agent, session } = this.#options;
    await this.#client.call('POST /v1/agents/{agent}/sessions/{session}/reset', { agent, session });
    console.error('[a new conversation starts]');
  }
}
