import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import { put, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { AccessRecord, accessKey, type Connector } from './connector.ts';

/** Shorter text could be anything, and hiding it would spoil results. */
const LEAST_SECRET_CHARS = 6;

/** All that is secret about a connector. The SDK's own objects are kept as they are. */
const Secrets = z.object({
  url: z.string(),
  bearer: z.string().optional(),
  scope: z.string().optional(),
  redirectUri: z.string().optional(),
  client: z.custom<StoredOAuthClientInformation>().optional(),
  tokens: z.custom<StoredOAuthTokens>().optional(),
  discovery: z.custom<OAuthDiscoveryState>().optional(),
  /** Of a sign-in that is under way. */
  verifier: z.string().optional(),
  state: z.string().optional(),
});
export type Secrets = z.infer<typeof Secrets>;

/** A connector's secrets, open for the length of one use. */
export class Access {
  secrets: Secrets;
  readonly #user: UserScope;
  readonly #key: string;
  readonly #known = new Set<string>();
  #version: string | undefined;

  constructor(
    user: UserScope,
    { agent, id }: Pick<Connector, 'agent' | 'id'>,
    secrets: Secrets,
    version?: string,
  ) {
    this.secrets = secrets;
    this.#user = user;
    this.#key = accessKey(agent, id);
    this.#version = version;
    this.#note();
  }

  static async open(user: UserScope, connector: Connector): Promise<Access> {
    const stored = await user.records.get(AccessRecord, accessKey(connector.agent, connector.id));
    if (!stored) throw new Fault('not_found', `There is no connector "${connector.id}".`);
    return new Access(
      user,
      connector,
      Secrets.parse(JSON.parse(await user.vault.open(stored.value))),
      stored.version,
    );
  }

  async sealed(): Promise<Write> {
    const expect = unchanged(this.#version === undefined ? undefined : { version: this.#version });
    return put(AccessRecord, this.#key, await this.#user.vault.seal(JSON.stringify(this.secrets)), {
      expect,
    });
  }

  /** Of two workers that refresh at once, the first to store its tokens wins, and the other uses its own this once. */
  async save(changes: Partial<Secrets>): Promise<void> {
    this.secrets = { ...this.secrets, ...changes };
    this.#note();
    const result = await this.#user.records.commit([await this.sealed()]);
    if (result.ok) this.#version = result.version;
  }

  /** A server may repeat what it was sent, in a result or an error. */
  redact(text: string): string {
    return [...this.#known].reduce((left, secret) => left.replaceAll(secret, '[secret]'), text);
  }

  /** `signIn` is given the page that the owner must visit. Without it, a refresh that fails is the end. */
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
      // Not stored: the tokens may only seem bad because another worker has just replaced them.
      invalidateCredentials: () => keep({ tokens: undefined }),
      redirectToAuthorization: (url) => signIn?.(url),
    };
  }

  #note(): void {
    const { url, bearer, client, tokens } = this.secrets;
    const { pathname, search, searchParams } = new URL(url);
    const parts = [...`${pathname}${search}`.split(/[/?&=]/), ...searchParams.values()];
    // The whole comes first, so that it is still there to be found.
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
      if (secret && secret.length >= LEAST_SECRET_CHARS) this.#known.add(secret);
    }
  }
}
