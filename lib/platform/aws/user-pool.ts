import type { AttributeType, CognitoIdentityProvider } from '@aws-sdk/client-cognito-identity-provider';
import { Fault, messageOf } from '../fault.ts';
import type { Pool, PoolUser } from '../platform.ts';
import { outage } from './aws-errors.ts';

const isNamed = (error: unknown, name: string) => error instanceof Error && error.name === name;

function userOf(attributes: AttributeType[] = []): PoolUser {
  const attribute = (name: string) => attributes.find(({ Name }) => Name === name)?.Value ?? '';
  return { id: attribute('sub'), email: attribute('email') };
}

/** The tenant's Cognito pool. Few requests need it, so its client is loaded on first use. */
export class UserPool implements Pool {
  readonly #pool: { UserPoolId: string };
  #client: Promise<CognitoIdentityProvider> | undefined;

  constructor(UserPoolId: string) {
    this.#pool = { UserPoolId };
  }

  async add(email: string, Password?: string): Promise<PoolUser> {
    const named = { ...this.#pool, Username: email };
    const UserAttributes = [
      { Name: 'email', Value: email },
      { Name: 'email_verified', Value: 'true' },
    ];
    const invitation = Password
      ? { MessageAction: 'SUPPRESS' as const }
      : { DesiredDeliveryMediums: ['EMAIL' as const] };
    const { User } = await this.#call((client) =>
      client.adminCreateUser({ ...named, UserAttributes, ...invitation }),
    );
    if (Password)
      await this.#call((client) =>
        client.adminSetUserPassword({ ...named, Password, Permanent: true }),
      ).catch(async (error: unknown) => {
        await this.remove(email);
        throw error;
      });
    return userOf(User?.Attributes);
  }

  async find(name: string): Promise<PoolUser | undefined> {
    const found = await this.#lookUp(name);
    return found && userOf(found.Attributes);
  }

  async *all(): AsyncIterable<PoolUser> {
    let PaginationToken: string | undefined;
    do {
      const page = await this.#call((client) => client.listUsers({ ...this.#pool, PaginationToken }));
      yield* (page.Users ?? []).map(({ Attributes }) => userOf(Attributes));
      PaginationToken = page.PaginationToken;
    } while (PaginationToken);
  }

  async setEnabled(name: string, enabled: boolean): Promise<void> {
    const named = { ...this.#pool, Username: (await this.#lookUp(name))?.Username };
    if (named.Username)
      await this.#call((client) =>
        enabled ? client.adminEnableUser(named) : client.adminDisableUser(named),
      );
  }

  async remove(name: string): Promise<void> {
    const named = { ...this.#pool, Username: (await this.#lookUp(name))?.Username };
    if (named.Username) await this.#call((client) => client.adminDeleteUser(named));
  }

  /** Returns an access token. */
  async signIn(ClientId: string, USERNAME: string, PASSWORD: string): Promise<string> {
    const input = {
      ClientId,
      AuthFlow: 'USER_PASSWORD_AUTH' as const,
      AuthParameters: { USERNAME, PASSWORD },
    };
    const { AuthenticationResult, ChallengeName } = await this.#call((client) => client.initiateAuth(input));
    if (AuthenticationResult?.AccessToken) return AuthenticationResult.AccessToken;
    throw new Fault('token_invalid', `Cognito asks for more than a password: ${ChallengeName}.`);
  }

  /** Someone who signs in through Google or the like has a name of Cognito's own, and is found only by a search. */
  #lookUp(name: string): Promise<{ Username?: string; Attributes?: AttributeType[] } | undefined> {
    return this.#call(async (client) => {
      try {
        const { Username, UserAttributes } = await client.adminGetUser({ ...this.#pool, Username: name });
        return { Username, Attributes: UserAttributes };
      } catch (error) {
        if (isNamed(error, 'InvalidParameterException')) return undefined;
        if (!isNamed(error, 'UserNotFoundException')) throw error;
        const Filter = `${name.includes('@') ? 'email' : 'sub'} = ${JSON.stringify(name)}`;
        return (await client.listUsers({ ...this.#pool, Filter })).Users?.[0];
      }
    });
  }

  async #call<T>(request: (client: CognitoIdentityProvider) => Promise<T>): Promise<T> {
    this.#client ??= import('@aws-sdk/client-cognito-identity-provider').then(
      (sdk) => new sdk.CognitoIdentityProvider(),
    );
    return request(await this.#client).catch((cause: unknown) => {
      if (isNamed(cause, 'UsernameExistsException'))
        throw new Fault('already_exists', 'A user with that address exists already.');
      const isOurs = ['InvalidParameter', 'InvalidPassword', 'NotAuthorized', 'UserNotFound'].some((name) =>
        isNamed(cause, `${name}Exception`),
      );
      throw isOurs ? new Fault('invalid_request', messageOf(cause), { cause }) : outage('Cognito', cause);
    });
  }
}
