import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Sealed } from '../../core/accounts/sealed.ts';
import { vaultOf } from '../../core/secrets/vault.ts';
import { Fault } from '../../platform/fault.ts';
import { put, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { shortened } from '../../text/text.ts';
import { AccessRecord, accessesOf, accessKey, type Connector } from './connector.ts';

/** A shorter secret is not redacted: it could match ordinary text, and hiding that would spoil results. */
const MIN_SECRET_CHARS = 6;

/** All that is secret about a connector. The SDK's own objects are kept as they are. */
const Secrets = z.object({
  url: z.string(),
  bearer: z.string().optional(),
  scope: z.string().optional(),
  redirectUri: z.string().optional(),
  client: z.custom<StoredOAuthClientInformation>().optional(),
  tokens: z.custom<StoredOAuthTokens>().optional(),
  discovery: z.custom<OAuthDiscoveryState>().optional(),
  /** `verifier` and `state` belong to a sign-in that is under way. */
  verifier: z.string().optional(),
  state: z.string().optional(),
});
export type Secrets = z.infer<typeof Secrets>;

type ConnectorRef = Pick<Connector, 'agent' | 'id'>;

async function readSecrets(user: UserScope, { agent, id }: ConnectorRef) {
  const stored = await user.records.get(AccessRecord, accessKey(agent, id));
  if (!stored) throw new Fault('not_found', `There is no connector "${id}".`);
  return {
    secrets: Secrets.parse(JSON.parse(await vaultOf(user).open(stored.value))),
    version: stored.version,
  };
}

export async function sealedAccess(user: UserScope, agents: string[]): Promise<Sealed[]> {
  const lists = await Promise.all(
    agents.map((agent) => user.records.list(AccessRecord, { prefix: accessesOf(agent) })),
  );
  return lists.flat().map((stored) => ({
    what: `the address and keys of the connector "${stored.key.split('/').at(-2)}"`,
    remedy: 'Remove the connector, and add it again.',
    text: stored.value,
    replace: (text) => put(AccessRecord, stored.key, text, { expect: unchanged(stored) }),
  }));
}

/** A connector's secrets, open for the length of one session. */
export class Access {
  secrets: Secrets;
  readonly #user: UserScope;
  readonly #connector: ConnectorRef;
  readonly #known = new Set<string>();
  #version: string | undefined;

  constructor(user: UserScope, connector: ConnectorRef, secrets: Secrets, version?: string) {
    this.secrets = secrets;
    this.#user = user;
    this.#connector = connector;
    this.#version = version;
    this.#rememberSecrets();
  }

  static async open(user: UserScope, connector: Connector): Promise<Access> {
    const { secrets, version } = await readSecrets(user, connector);
    return new Access(user, connector, secrets, version);
  }

  /** Reads the stored secrets again. The earlier secrets are still redacted. */
  async reload(): Promise<void> {
    const { secrets, version } = await readSecrets(this.#user, this.#connector);
    // A connector that has been replaced must not lend its credentials to the server that it replaced.
    if (secrets.url !== this.secrets.url)
      throw new Fault(
        'connector_failed',
        `The connector "${this.#connector.id}" was changed during this run.`,
      );
    this.secrets = secrets;
    this.#version = version;
    this.#rememberSecrets();
  }

  async sealed(): Promise<Write> {
    const expect = unchanged(this.#version === undefined ? undefined : { version: this.#version });
    const key = accessKey(this.#connector.agent, this.#connector.id);
    return put(AccessRecord, key, await vaultOf(this.#user).seal(JSON.stringify(this.secrets)), {
      expect,
    });
  }

  /** Of two workers that refresh at once, the first to store its tokens wins, and the other uses its own this once. */
  async save(changes: Partial<Secrets>): Promise<void> {
    this.secrets = { ...this.secrets, ...changes };
    this.#rememberSecrets();
    const result = await this.#user.records.commit([await this.sealed()]);
    if (result.ok) this.#version = result.version;
  }

  /** A server may repeat what it was sent, in a result or an error. */
  redact(text: string): string {
    return [...this.#known].reduce((left, secret) => left.replaceAll(secret, '[secret]'), text);
  }

  /** The start of a text, redacted. Only that much is searched, and the cut leaves no part of a secret. */
  excerpt(text: string, maxChars: number): string {
    if (text.length <= maxChars) return this.redact(text);
    const startOfCut = (secret: string) => {
      const from = Math.max(0, maxChars - secret.length + 1);
      const found = text.slice(from, maxChars + secret.length - 1).indexOf(secret);
      return found < 0 ? maxChars : from + found;
    };
    const end = Math.min(maxChars, ...[...this.#known].map(startOfCut));
    return this.redact(shortened(text, end));
  }

  /** `signIn` is given the page that the owner must visit. Without `signIn`, a failed token refresh is final. */
  oauth(signIn?: (url: URL) => void): OAuthClientProvider {
    const { redirectUri = '', scope } = this.secrets;
    const keep = (changes: Partial<Secrets>) => void Object.assign(this.secrets, changes);
    return {
      redirectUrl: redirectUri,
      clientMetadata: {
        client_name: 'Wakeful',
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        scope,
      },
      state: () => this.secrets.state ?? '',
      clientInformation: () => this.secrets.client,
      saveClientInformation: (client) => keep({ client }),
      discoveryState: () => this.secrets.discovery,
      saveDiscoveryState: (discovery) => keep({ discovery }),
      tokens: () => this.secrets.tokens,
      saveTokens: (tokens) => this.save({ tokens }),
      codeVerifier: () => this.secrets.verifier ?? '',
      saveCodeVerifier: (verifier) => keep({ verifier }),
      // This is not stored, because the tokens may only seem bad after another worker has just replaced them.
      invalidateCredentials: () => keep({ tokens: undefined }),
      redirectToAuthorization: (url) => signIn?.(url),
    };
  }

  #rememberSecrets(): void {
    const { url, bearer, client, tokens } = this.secrets;
    const { pathname, search, searchParams } = new URL(url);
    const parts = [...`${pathname}${search}`.split(/[/?&=]/), ...searchParams.values()];
    // The whole path is redacted before its parts, because it would no longer match once a part was replaced.
    const inUrl = [
      pathname + search,
      pathname,
      ...parts.filter((part) => part.length >= 16 || /\d.*\p{L}|\p{L}.*\d/u.test(part)),
    ];

    for (const secret of [
      bearer,
      client?.client_secret,
      tokens?.access_token,
      tokens?.refresh_token,
      ...inUrl,
    ]) {
      // In a result's data, a secret is written as in JSON.
      if (secret && secret.length >= MIN_SECRET_CHARS)
        this.#known.add(secret).add(JSON.stringify(secret).slice(1, -1));
    }
  }
}
