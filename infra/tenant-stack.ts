import { CfnOutput, Stack, type StackProps, Tags } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { Api } from './api.ts';
import type { Backend } from './bundled-function.ts';
import { Heartbeat } from './heartbeat.ts';
import { grantPush } from './push.ts';
import { SignIn } from './sign-in.ts';
import { Storage } from './storage.ts';
import { Timers } from './timers.ts';
import { Workers } from './workers.ts';

export interface TenantStackProps extends StackProps {
  tenant: string;
  /** Settings for the functions, such as `WAKEFUL_MODEL`. */
  variables?: Record<string, string>;
}

/** All that one tenant has. Every name is made from the stack's, so tenants can share an account. */
export class TenantStack extends Stack {
  constructor(scope: Construct, id: string, { tenant, variables, ...props }: TenantStackProps) {
    super(scope, id, { description: `Wakeful for the tenant ${tenant}`, ...props });
    Tags.of(this).add('wakeful:tenant', tenant);

    const storage = new Storage(this, 'Storage');
    const signIn = new SignIn(this, 'SignIn');
    const timers = new Timers(this, 'Timers');
    const backend: Backend = {
      storage,
      variables: { ...variables, ...storage.variables, ...signIn.variables, ...timers.variables },
      grantWork(made) {
        storage.grantReadWrite(made);
        timers.grantArm(made);
        grantPush(made, variables ?? {});
      },
    };
    timers.addFunction(backend);
    const api = new Api(this, 'Api', backend);
    const workers = new Workers(this, 'Workers', backend);
    new Heartbeat(this, 'Heartbeat', backend);

    new CfnOutput(this, 'ApiUrl', { value: api.url });
    new CfnOutput(this, 'UserPoolId', { value: signIn.pool.userPoolId });
    new CfnOutput(this, 'UserPoolClientId', { value: signIn.client.userPoolClientId });
    new CfnOutput(this, 'AnthropicKeySecret', { value: workers.anthropicKey.secretArn });
  }
}
