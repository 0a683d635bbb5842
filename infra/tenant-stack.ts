import { CfnOutput, Stack, type StackProps, Tags } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { Api } from './api.ts';
import { Heartbeat } from './heartbeat.ts';
import { SignIn } from './sign-in.ts';
import { Storage } from './storage.ts';
import { Workers } from './workers.ts';

export interface TenantStackProps extends StackProps {
  tenant: string;
  /** Settings for the functions, such as `WAKEFUL_MODEL`. */
  variables?: Record<string, string>;
}

/** All that one tenant has. No resource has a fixed name, so tenants can share an account. */
export class TenantStack extends Stack {
  constructor(scope: Construct, id: string, { tenant, variables, ...props }: TenantStackProps) {
    super(scope, id, { description: `Wakeful for the tenant ${tenant}`, ...props });
    Tags.of(this).add('wakeful:tenant', tenant);

    const storage = new Storage(this, 'Storage');
    const signIn = new SignIn(this, 'SignIn');
    const backend = { storage, variables: { ...variables, ...storage.variables, ...signIn.variables } };
    const api = new Api(this, 'Api', backend);
    const workers = new Workers(this, 'Workers', backend);
    new Heartbeat(this, 'Heartbeat', backend);

    new CfnOutput(this, 'ApiUrl', { value: api.url });
    new CfnOutput(this, 'UserPoolId', { value: signIn.pool.userPoolId });
    new CfnOutput(this, 'UserPoolClientId', { value: signIn.client.userPoolClientId });
    new CfnOutput(this, 'AnthropicKeySecret', { value: workers.anthropicKey.secretArn });
  }
}
