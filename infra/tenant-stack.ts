import { Annotations, CfnOutput, Lazy, Stack, type StackProps, Tags } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { Api } from './api.ts';
import { Heartbeat } from './heartbeat.ts';
import { Monitoring } from './monitoring.ts';
import { grantPermissions } from './permissions.ts';
import { Sandbox } from './sandbox.ts';
import { SignIn } from './sign-in.ts';
import { Storage } from './storage.ts';
import { parseTenantSettings, type TenantSettingsInput, variablesOf, warningsOn } from './tenant-settings.ts';
import { Timers } from './timers.ts';
import { Workers } from './workers.ts';

export interface TenantStackProps extends StackProps {
  tenant: string;
  /** As in a tenant's settings file. */
  settings?: TenantSettingsInput;
  /** More settings for the functions, such as `WAKEFUL_MODEL`. */
  variables?: Record<string, string>;
}

/** All that one tenant has. Every name is made from the stack's, so tenants can share an account. */
export class TenantStack extends Stack {
  readonly storage: Storage;
  readonly api: Api;
  readonly monitoring: Monitoring;

  constructor(
    scope: Construct,
    id: string,
    { tenant, settings: given = {}, variables: more, ...props }: TenantStackProps,
  ) {
    const settings = parseTenantSettings(given);
    const { account, region, identity } = settings;
    super(scope, id, { description: `Wakeful for the tenant ${tenant}`, env: { account, region }, ...props });
    Tags.of(this).add('wakeful:tenant', tenant);

    const storage = new Storage(this, 'Storage');
    const appUrl: string = Lazy.string({ produce: () => api.url });
    const signIn = identity
      ? undefined
      : new SignIn(this, 'SignIn', [appUrl, ...settings.signInRedirects], settings.signIn);
    const timers = new Timers(this, 'Timers');
    const own = { ...variablesOf(settings), ...more };
    for (const warning of warningsOn(settings, own)) Annotations.of(this).addWarning(warning);
    const sandbox = settings.sandbox && new Sandbox(this, 'Sandbox', settings.sandbox, own);
    const shared = {
      WAKEFUL_TENANT: tenant,
      WAKEFUL_BACKGROUND_WORKERS: String(settings.backgroundWorkers),
      WAKEFUL_OIDC_ISSUER: identity?.issuer ?? signIn?.pool.userPoolProviderUrl ?? '',
      WAKEFUL_OIDC_AUDIENCE: identity?.audiences.join(',') ?? signIn?.client.userPoolClientId ?? '',
      ...(signIn && { WAKEFUL_USER_POOL: signIn.pool.userPoolId }),
      ...storage.variables,
      ...timers.variables,
      ...sandbox?.variables,
    };
    const variables: Record<string, string> = { ...own, ...shared };
    const backend = { storage, variables, settings };
    const api = new Api(this, 'Api', backend);
    const workers = new Workers(this, 'Workers', backend);
    const functions = {
      ...api.functions,
      ...workers.functions,
      schedule: timers.addFunction(backend),
      heartbeat: new Heartbeat(this, 'Heartbeat', backend).function,
    };
    grantPermissions(functions, {
      storage,
      timers,
      variables,
      anthropicKey: workers.anthropicKey,
      named: Object.values(settings.secrets),
      poolArn: signIn?.pool.userPoolArn,
    });
    this.monitoring = new Monitoring(this, 'Monitoring', {
      tenant,
      settings,
      storage,
      functions,
      gateway: api.gateway,
    });
    this.storage = storage;
    this.api = api;

    const outputs = {
      ApiUrl: api.url,
      DomainTarget: api.domainTarget,
      UserPoolId: signIn?.pool.userPoolId,
      UserPoolClientId: signIn?.client.userPoolClientId,
      AnthropicKeySecret: workers.anthropicKey?.secretArn,
      SocialRedirectUri: signIn?.socialRedirectUri,
      Bucket: storage.bucket.bucketName,
      DataKeySecret: storage.dataKey.secretArn,
      OwnFeatures: settings.features.join() || undefined,
      Table: storage.table.tableName,
      Dashboard: this.monitoring.dashboardName,
      AlarmTopic: this.monitoring.topic.topicArn,
      ChatDeadLetters: storage.deadLetters.chat.queueUrl,
      BackgroundDeadLetters: storage.deadLetters.background.queueUrl,
      // The operator's commands take their settings from this function's variables.
      HeartbeatFunction: functions.heartbeat.functionName,
    };
    for (const [name, value] of Object.entries(outputs)) if (value) new CfnOutput(this, name, { value });
  }
}
