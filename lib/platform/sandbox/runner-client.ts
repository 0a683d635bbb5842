import type { Duplex } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { type Frame, readFrame, writeFrame } from './frames.ts';
import { type Command, type CopiedFile, FromRunner, type Sent, type ToRunner } from './protocol.ts';

export interface Reply {
  status: number;
  headers: [string, string][];
  body: Uint8Array;
}

export interface Ran extends Sent<'ended'> {
  changes: Frame<Sent<'changed'>>[];
}

/** The runner has ended, or the connection to it has. */
export class RunnerLost extends Error {
  override readonly name = 'RunnerLost';
}

/** The stamps of the files in each copy that this process has used, so that a warm runner need not list them. */
const copies = new LRUCache<string, Map<string, string>>({
  maxSize: 200_000,
  sizeCalculation: ({ size }) => size + 1,
});

/** The worker's end of the connection to a runner. */
export class RunnerClient {
  readonly #stream: Duplex;
  /** The stamp of each file that the runner has been sent. */
  stamps = new Map<string, string>();
  /** The archive of packages that the runner has unpacked. */
  packages: string | null = null;

  private constructor(stream: Duplex) {
    // Each write that is under way listens for the stream's end.
    this.#stream = stream.setMaxListeners(0);
  }

  static async open(stream: Duplex): Promise<RunnerClient> {
    const client = new RunnerClient(stream);
    await client.#send({ type: 'open' });
    const { message: state } = await client.#receive('state');
    const known = copies.get(state.copy);
    copies.delete(state.copy);
    if (!known) await client.#send({ type: 'list' });
    client.stamps = known ?? new Map((await client.#receive('listing')).message.stamps);
    client.packages = state.packages;
    return client;
  }

  put(file: CopiedFile, body: Buffer): Promise<void> {
    this.stamps.set(file.path, file.stamp);
    return this.#send({ type: 'put', file }, body);
  }

  remove(paths: string[]): Promise<void> {
    for (const path of paths) this.stamps.delete(path);
    return this.#send({ type: 'remove', paths });
  }

  /** Replaces the runner's packages with those of an archive, or with none. */
  async unpack(id: string | null, parts: AsyncIterable<Buffer>): Promise<void> {
    for await (const part of parts) await this.#send({ type: 'unpack', id }, part);
    await this.#send({ type: 'unpack', id });
  }

  /** Hands each part of an archive of the runner's packages to `store`, and returns what is installed. */
  async pack(id: string, store: (part: Buffer) => Promise<void>) {
    await this.#send({ type: 'pack', id });
    for (;;) {
      const { message, body } = await this.#receive('packed');
      if (message.installed) return message.installed;
      await store(body);
    }
  }

  /** `answer` is called for each HTTP request of the command's, several at once. It must not reject. */
  async run(command: Command, answer: (request: Frame<Sent<'request'>>) => Promise<Reply>): Promise<Ran> {
    const changes: Ran['changes'] = [];
    await this.#send({ type: 'run', command });
    for (;;) {
      const { message, body } = await this.#receive('request', 'changed', 'ended');
      if (message.type === 'changed') changes.push({ message, body });
      else if (message.type === 'request') void this.#respond(message.id, answer({ message, body }));
      else {
        for (const path of message.dropped) this.stamps.delete(path);
        copies.set(message.copy, this.stamps);
        return { ...message, changes };
      }
    }
  }

  async #respond(id: number, reply: Promise<Reply>): Promise<void> {
    const { status, headers, body } = await reply;
    // If the runner is gone, `run` finds that out by reading.
    await this.#send({ type: 'response', id, status, headers }, body).catch(() => undefined);
  }

  #send(message: ToRunner, body?: Uint8Array): Promise<void> {
    return writeFrame(this.#stream, message, body).catch(lost);
  }

  async #receive<Type extends FromRunner['type']>(...types: Type[]): Promise<Frame<Sent<Type>>> {
    const frame = await readFrame(this.#stream).catch(lost);
    const message = FromRunner.parse(JSON.parse(frame.message));
    const isExpected = (one: FromRunner): one is Sent<Type> => types.some((type) => type === one.type);
    return isExpected(message) ? { message, body: frame.body } : lost(new Error(`It sent ${message.type}.`));
  }
}

function lost(cause: unknown): never {
  throw new RunnerLost('The sandbox stopped answering.', { cause });
}
