import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Client, ConnectorDetail, Input, Trust } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, columns, print, when } from './print.ts';

type TrustChange = Input<'PATCH /v1/agents/{agent}/trust'>['json'];
type Auth = NonNullable<Input<'POST /v1/agents/{agent}/connectors'>['json']['auth']>;
type Mark = NonNullable<Input<'PATCH /v1/agents/{agent}/connectors/{id}'>['json']['tools'][string]>;

export type Level = Trust['levels'][string];
export type Profile = Trust['tools']['profile'];
export type Effect = Mark['effect'];

export class TrustCommands {
  readonly #environment: Environment;
  readonly #client: Client;
  readonly #options: AgentOptions;
  readonly #agent: string;

  constructor(environment: Environment, options: AgentOptions) {
    this.#environment = environment;
    this.#client = connect(environment);
    this.#options = options;
    this.#agent = options.agent;
  }

  async trust(json?: TrustChange): Promise<void> {
    const agent = this.#agent;
    const view = await (json
      ? this.#client.call('PATCH /v1/agents/{agent}/trust', { agent, json })
      : this.#client.call('GET /v1/agents/{agent}/trust', { agent }));
    const hint = (name: string) =>
      view.suggestions.some(({ capability }) => capability === name)
        ? 'you always approve it, so auto may suit'
        : '';
    print(
      this.#options,
      view,
      columns([
        ['Tools', view.tools.profile, ''],
        ...Object.entries(view.levels).map(([name, level]) => [name, level, hint(name)]),
      ]),
    );
  }

  async vouch(path: string): Promise<void> {
    await this.#client.call('POST /v1/agents/{agent}/trust/files', { agent: this.#agent, json: { path } });
    print(this.#options, { path }, [`${path} is trusted.`]);
  }

  async grants(): Promise<void> {
    const page = await this.#client.list('GET /v1/agents/{agent}/grants', { agent: this.#agent }, 100);
    const rows = page.items.map(({ id, tool, fixed, free }) => [
      id,
      tool,
      JSON.stringify(fixed),
      free.join(', '),
    ]);
    print(this.#options, page, rows.length > 0 ? columns(rows) : ['There are no standing permissions.']);
  }

  async revoke(id: string): Promise<void> {
    await this.#client.call('DELETE /v1/agents/{agent}/grants/{id}', this.#one(id));
    print(this.#options, { id }, [`Revoked ${id}.`]);
  }

  async audit(limit: number): Promise<void> {
    const page = await this.#client.list('GET /v1/agents/{agent}/audit', { agent: this.#agent }, limit);
    const rows = page.items.map(({ at, decision, tool, reason }) => [when(at), decision, tool, reason]);
    print(this.#options, page, rows.length > 0 ? columns(rows) : ['The gate has judged nothing yet.']);
  }

  async usage(): Promise<void> {
    const view = await this.#client.call('GET /v1/usage', { query: { limit: 30 } });
    const totals = [view.day, view.month].map(
      ({ period, costUsd, capUsd }) =>
        `${period}: $${costUsd.toFixed(2)}${capUsd === null ? '' : ` of $${capUsd}`}`,
    );
    const rows = view.items.map(({ date, agent, kind, modelCalls, costUsd }) => [
      date,
      agent,
      kind,
      `${modelCalls} calls`,
      `$${costUsd.toFixed(4)}`,
    ]);
    print(this.#options, view, [...totals, ...columns(rows)]);
  }

  async connectors(): Promise<void> {
    const page = await this.#client.list('GET /v1/agents/{agent}/connectors', { agent: this.#agent }, 100);
    const rows = page.items.map(({ id, origin, auth, problem }) => [id, origin, auth, problem ?? '']);
    print(this.#options, page, rows.length > 0 ? columns(rows) : ['There are no connectors.']);
  }

  /** A token is read from the environment, because a command line is seen by other processes and kept in history. */
  async add(
    id: string,
    url: string,
    { tokenFrom, oauth }: { tokenFrom?: string; oauth: boolean },
  ): Promise<void> {
    const token = tokenFrom && this.#environment[tokenFrom];
    if (tokenFrom && oauth) throw new Refused('Give --token-from or --oauth, not both.');
    // It may be the token itself, given by mistake.
    if (tokenFrom && !token)
      throw new Refused('--token-from takes the name of a variable, and that one is not set.');
    const auth: Auth = token ? { kind: 'bearer', token } : { kind: oauth ? 'oauth' : 'none' };
    const added = await this.#client.call('POST /v1/agents/{agent}/connectors', {
      agent: this.#agent,
      json: { id, url, auth },
    });
    return auth.kind === 'oauth' ? this.login(id) : this.#printConnector(added);
  }

  async show(id: string): Promise<void> {
    this.#printConnector(
      await this.#client.call('POST /v1/agents/{agent}/connectors/{id}/refresh', this.#one(id)),
    );
  }

  async mark(id: string, names: string[], effect: Effect, trusted: boolean): Promise<void> {
    const mark: Mark = { effect, output: trusted ? 'trusted' : 'untrusted' };
    const tools = Object.fromEntries(names.map((name) => [name, mark]));
    this.#printConnector(
      await this.#client.call('PATCH /v1/agents/{agent}/connectors/{id}', {
        ...this.#one(id),
        json: { tools },
      }),
    );
  }

  async remove(id: string): Promise<void> {
    await this.#client.call('DELETE /v1/agents/{agent}/connectors/{id}', this.#one(id));
    print(this.#options, { id }, [`Removed ${id}.`]);
  }

  /** Catches the redirect on a loopback port, as RFC 8252 has a native app do. */
  async login(id: string): Promise<void> {
    const server = createServer().listen(0, '127.0.0.1');
    try {
      await once(server, 'listening');
      const address = server.address();
      const redirectUri = `http://127.0.0.1:${typeof address === 'object' ? address?.port : ''}/callback`;
      const { authorizationUrl } = await this.#client.call(
        'POST /v1/agents/{agent}/connectors/{id}/authorize',
        { ...this.#one(id), json: { redirectUri } },
      );
      console.error(`Open this page, and sign in:\n${authorizationUrl}`);
      const {
        code,
        state = '',
        iss,
        error,
      } = await new Promise<Record<string, string | undefined>>((resolve) => {
        server.on('request', ({ url = '' }, response) => {
          const { pathname, searchParams } = new URL(url, redirectUri);
          response
            .setHeader('content-type', 'text/plain')
            .end(
              'You can go back to the terminal.',
              () => pathname === '/callback' && resolve(Object.fromEntries(searchParams)),
            );
        });
      });
      if (!code)
        throw new Refused(`The sign-in was refused: ${JSON.stringify(error ?? 'no code came back')}.`);
      this.#printConnector(
        await this.#client.call('POST /v1/agents/{agent}/connectors/{id}/callback', {
          ...this.#one(id),
          json: { code, state, iss },
        }),
      );
    } finally {
      server.close().closeAllConnections();
    }
  }

  #one(id: string): { agent: string; id: string } {
    return { agent: this.#agent, id };
  }

  #printConnector(connector: ConnectorDetail): void {
    const tools = connector.tools.flatMap(({ name, mark, description }) => [
      `${name} (${mark ? `${mark.effect}, ${mark.output} output` : 'not marked'})`,
      `  ${description.replace(/\s+/g, ' ')}`,
    ]);
    print(this.#options, connector, [
      `${connector.id} at ${connector.origin}`,
      ...(connector.problem ? [connector.problem] : []),
      ...tools,
      ...(connector.tools.some(({ mark }) => !mark)
        ? [
            '',
            'A tool that is not marked has an untrusted description, so a chat that looks it up must ask before it sends. See `wakeful connectors mark --help`.',
          ]
        : []),
    ]);
    if (connector.problem) process.exitCode = 1;
  }
}
