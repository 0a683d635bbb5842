import type {
  Client,
  StreamableHTTPClientTransport,
  StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import { SECOND, unlessAborted, withDeadline } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Access } from './access.ts';
import type { Connector } from './connector.ts';
import { failureOf, SignInNeeded, statusOf } from './failure.ts';
import { guardedFetch } from './guarded-fetch.ts';
import { namingUser } from './user-header.ts';

const CONNECT_MS = 10 * SECOND;
const GOODBYE_MS = SECOND;

/** The least wait before a stream is opened again, whatever the server asks for. */
const RECONNECT_MS = SECOND / 4;

export interface Deadline {
  signal: AbortSignal;
  ms: number;
}

export interface RequestOptions {
  signal: AbortSignal;
  timeout: number;
}

type Work<T> = (client: Client, options: RequestOptions, access: Access) => Promise<T>;

/** A connection to one connector's server. It is made at the first use, and serves one use at a time. */
export class Session {
  readonly #user: UserScope;
  readonly #connector: Connector;
  readonly #closing = new AbortController();
  #access: Access | undefined;
  #link: { client: Client; transport: StreamableHTTPClientTransport } | undefined;
  #interrupt: ((cause: Error) => void) | undefined;

  constructor(user: UserScope, connector: Connector) {
    this.#user = user;
    this.#connector = connector;
  }

  /** The server's name for the session. A server that keeps nothing between calls gives none. */
  get id(): string | undefined {
    return this.#link?.transport.sessionId;
  }

  /** Runs `work` on the connection. Any failure is thrown as a `Fault`. */
  async use<T>({ signal: parent, ms }: Deadline, work: Work<T>): Promise<T> {
    const access = await this.#currentAccess();
    return withDeadline(parent, ms, async (signal, abort) => {
      let excess: Error | undefined;
      this.#interrupt = (cause) => {
        excess = cause;
        abort();
      };

      try {
        return await this.#attempt(access, { signal, timeout: ms }, work);
      } catch (error) {
        throw failureOf(this.#connector, access, excess ?? error, signal.aborted && !excess);
      }
    });
  }

  /** Ends the session. It never throws. */
  async close(): Promise<void> {
    const goodbye = this.#link?.transport.terminateSession().catch(() => undefined);
    if (goodbye)
      await withDeadline(this.#closing.signal, GOODBYE_MS, (signal) => unlessAborted(signal, goodbye));
    await this.#disconnect();
    this.#closing.abort();
  }

  /** Another worker may have refreshed the tokens since the last use. */
  async #currentAccess(): Promise<Access> {
    await this.#access?.reload();
    this.#access ??= await Access.open(this.#user, this.#connector);
    const { auth, id } = this.#connector;
    if (auth === 'oauth' && !this.#access.secrets.tokens)
      throw new SignInNeeded(`The user has yet to sign in to the connector "${id}".`);
    return this.#access;
  }

  async #attempt<T>(access: Access, options: RequestOptions, work: Work<T>): Promise<T> {
    const isResumed = this.id !== undefined;
    const client = this.#link?.client ?? (await this.#negotiate(access, options.signal));
    try {
      return await work(client, options, access);
    } catch (error) {
      // By the protocol, a 404 means that the server has ended the session and did nothing. Some servers say
      // that with a 400, which is not certain enough to send the request again.
      const status = statusOf(error);
      if (isResumed && (status === 404 || status === 400)) await this.#disconnect();
      if (isResumed && status === 404) return this.#attempt(access, options, work);
      throw error;
    }
  }

  /**
   * The older handshake is tried first: some older servers fail or hang on the newer one's probe, and a
   * server that speaks both has sessions only in the older.
   */
  async #negotiate(access: Access, signal: AbortSignal): Promise<Client> {
    const { ProtocolError } = await import('@modelcontextprotocol/client');
    return this.#connect(access, 'legacy', signal).catch((error: unknown) => {
      const status = statusOf(error) ?? 0;
      const isDeclined = error instanceof ProtocolError || (status >= 400 && status < 500);
      if (!isDeclined || [401, 403, 429].includes(status)) throw error;
      return this.#connect(access, 'auto', signal);
    });
  }

  async #connect(access: Access, mode: 'legacy' | 'auto', signal: AbortSignal): Promise<Client> {
    const sdk = await import('@modelcontextprotocol/client');
    const client = new sdk.Client(
      { name: 'wakeful', version: manifest.version },
      { versionNegotiation: { mode } },
    );
    const transport = new sdk.StreamableHTTPClientTransport(
      new URL(access.secrets.url),
      this.#options(access),
    );

    try {
      // Not every step of the SDK's handshake watches the signal.
      await unlessAborted(signal, client.connect(transport, { signal, timeout: CONNECT_MS }));
      signal.throwIfAborted();
    } catch (error) {
      await transport.close();
      throw error;
    }

    this.#link = { client, transport };
    return client;
  }

  #options(access: Access): StreamableHTTPClientTransportOptions {
    const { bearer } = access.secrets;
    const fetch = guardedFetch(this.#user, this.#closing.signal, (cause) => this.#interrupt?.(cause));
    return {
      authProvider:
        this.#connector.auth === 'oauth'
          ? access.oauth()
          : bearer
            ? { token: async () => bearer }
            : undefined,
      fetch: this.#connector.managed ? namingUser(this.#user, this.#connector, fetch) : fetch,
      reconnectionScheduler(reconnect, delayMs) {
        const timer = setTimeout(reconnect, Math.min(Math.max(delayMs, RECONNECT_MS), 2 ** 31 - 1)).unref();
        return () => clearTimeout(timer);
      },
    };
  }

  async #disconnect(): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    await link?.client.close().catch(() => undefined);
  }
}

/** Connects for one piece of work that belongs to no run. Any failure is thrown as a `Fault`. */
export async function withSession<T>(
  user: UserScope,
  connector: Connector,
  deadline: Deadline,
  work: Work<T>,
): Promise<T> {
  const session = new Session(user, connector);
  try {
    return await session.use(deadline, work);
  } finally {
    await session.close();
  }
}
