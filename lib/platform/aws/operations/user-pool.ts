import {
  AdminCreateUserCommand,
  AdminDeleteUserCommand,
  AdminDisableUserCommand,
  AdminEnableUserCommand,
  AdminGetUserCommand,
  AdminSetUserPasswordCommand,
  type AttributeType,
  CognitoIdentityProviderClient,
  InitiateAuthCommand,
  paginateListUsers,
  UserNotFoundException,
} from '@aws-sdk/client-cognito-identity-provider';
import { Fault } from '../../fault.ts';

export interface PoolUser {
  /** The `sub` claim of the user's tokens. */
  id: string;
  email: string;
}

function userOf(attributes: AttributeType[] = []): PoolUser {
  const attribute = (name: string) => attributes.find(({ Name }) => Name === name)?.Value ?? '';
  return { id: attribute('sub'), email: attribute('email') };
}

/** The tenant's Cognito pool. A user is named by their email address or their id. */
export class UserPool {
  readonly #client = new CognitoIdentityProviderClient();
  readonly #id: string;
  readonly #clientId: string;

  constructor(id: string, clientId: string) {
    this.#id = id;
    this.#clientId = clientId;
  }

  /** If no password is given, Cognito mails the user a temporary one. */
  async add(email: string, Password?: string): Promise<PoolUser> {
    const UserAttributes = [
      { Name: 'email', Value: email },
      { Name: 'email_verified', Value: 'true' },
    ];
    const invitation = Password
      ? { MessageAction: 'SUPPRESS' as const }
      : { DesiredDeliveryMediums: ['EMAIL' as const] };
    const { User } = await this.#client.send(
      new AdminCreateUserCommand({ ...this.#named(email), UserAttributes, ...invitation }),
    );
    if (Password)
      await this.#client
        .send(new AdminSetUserPasswordCommand({ ...this.#named(email), Password, Permanent: true }))
        .catch(async (error: unknown) => {
          await this.remove(email);
          throw error;
        });
    return userOf(User?.Attributes);
  }

  async find(name: string): Promise<PoolUser | undefined> {
    try {
      return userOf((await this.#client.send(new AdminGetUserCommand(this.#named(name)))).UserAttributes);
    } catch (error) {
      if (error instanceof UserNotFoundException) return undefined;
      throw error;
    }
  }

  async *all(): AsyncIterable<PoolUser> {
    for await (const { Users = [] } of paginateListUsers({ client: this.#client }, { UserPoolId: this.#id }))
      yield* Users.map(({ Attributes }) => userOf(Attributes));
  }

  async setEnabled(name: string, enabled: boolean): Promise<void> {
    if (enabled) await this.#client.send(new AdminEnableUserCommand(this.#named(name)));
    else await this.#client.send(new AdminDisableUserCommand(this.#named(name)));
  }

  async remove(name: string): Promise<void> {
    await this.#client.send(new AdminDeleteUserCommand(this.#named(name)));
  }

  /** Returns an access token. */
  async signIn(USERNAME: string, PASSWORD: string): Promise<string> {
    const input = {
      ClientId: this.#clientId,
      AuthFlow: 'USER_PASSWORD_AUTH' as const,
      AuthParameters: { USERNAME, PASSWORD },
    };
    const { AuthenticationResult, ChallengeName } = await this.#client.send(new InitiateAuthCommand(input));
    if (AuthenticationResult?.AccessToken) return AuthenticationResult.AccessToken;
    throw new Fault('token_invalid', `Cognito asks for more than a password: ${ChallengeName}.`);
  }

  #named(Username: string) {
    return { UserPoolId: this.#id, Username };
  }
}
