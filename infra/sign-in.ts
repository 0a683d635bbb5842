import { Fn, RemovalPolicy, SecretValue, Stack, Validations } from 'aws-cdk-lib';
import {
  FeaturePlan,
  Mfa,
  OAuthScope,
  ProviderAttribute,
  UserPool,
  type UserPoolClient,
  UserPoolIdentityProviderApple,
  UserPoolIdentityProviderGoogle,
  UserPoolIdentityProviderOidc,
} from 'aws-cdk-lib/aws-cognito';
import { Construct } from 'constructs';
import type { SignInSettings } from './tenant-settings.ts';

/** A Cognito pool, whose users the operator adds unless they may sign up. The functions verify its tokens themselves. */
export class SignIn extends Construct {
  readonly pool: UserPool;
  readonly client: UserPoolClient;
  /** What Google, Apple or another provider must be told as the app's redirect address. */
  readonly socialRedirectUri: string | undefined;

  constructor(scope: Construct, id: string, appUrls: string[], settings?: SignInSettings) {
    super(scope, id);
    this.pool = new UserPool(this, 'Pool', {
      selfSignUpEnabled: settings?.selfSignUp ?? false,
      signInAliases: { email: true },
      signInCaseSensitive: false,
      passwordPolicy: {
        minLength: 12,
        requireLowercase: true,
        requireUppercase: true,
        requireDigits: true,
        requireSymbols: true,
      },
      mfa: Mfa.OPTIONAL,
      mfaSecondFactor: { otp: true, sms: false },
      featurePlan: FeaturePlan.LITE,
      removalPolicy: RemovalPolicy.RETAIN,
    });
    // The sign-in page's name must be unique in the region, as the end of a stack's id is.
    const unique = Fn.select(2, Fn.split('/', Stack.of(this).stackId));
    const domain = this.pool.addDomain('Domain', { cognitoDomain: { domainPrefix: `wakeful-${unique}` } });
    // A client offers the providers that its pool has when it is made.
    if (settings) this.#addProviders(settings);
    this.socialRedirectUri = settings && `${domain.baseUrl()}/oauth2/idpresponse`;
    this.client = this.pool.addClient('Client', {
      authFlows: { userSrp: true, userPassword: true },
      oAuth: {
        flows: { authorizationCodeGrant: true },
        scopes: [OAuthScope.OPENID],
        callbackUrls: appUrls,
        logoutUrls: appUrls,
      },
      preventUserExistenceErrors: true,
    });
    Validations.of(this.pool).acknowledge(
      {
        id: 'AwsSolutions-COG2',
        reason: "Each user may turn on a second factor. To require one, use the tenant's own issuer.",
      },
      {
        id: 'AwsSolutions-COG8',
        reason: 'Threat protection needs the Plus plan, which is billed for every active user.',
      },
    );
  }

  /** CloudFormation reads each secret as it deploys, so the template holds only its ARN. */
  #addProviders({ google, apple, oidc }: SignInSettings): void {
    const common = { userPool: this.pool, attributeMapping: { email: ProviderAttribute.other('email') } };
    const scopes = ['openid', 'email'];
    if (google)
      new UserPoolIdentityProviderGoogle(this, 'Google', {
        ...common,
        scopes,
        clientId: google.clientId,
        clientSecretValue: SecretValue.secretsManager(google.clientSecret),
      });
    if (apple)
      new UserPoolIdentityProviderApple(this, 'Apple', {
        ...common,
        scopes: ['email'],
        clientId: apple.clientId,
        teamId: apple.teamId,
        keyId: apple.keyId,
        privateKeyValue: SecretValue.secretsManager(apple.privateKeySecret),
      });
    for (const { name, issuer, clientId, clientSecret } of oidc)
      new UserPoolIdentityProviderOidc(this, `Oidc${name}`, {
        ...common,
        scopes,
        name,
        issuerUrl: issuer,
        clientId,
        clientSecret: SecretValue.secretsManager(clientSecret).unsafeUnwrap(),
      });
  }
}
