import { App } from 'aws-cdk-lib';
import { type TenantSettings, TenantStack } from 'wakeful/cdk';

const app = new App({ outdir: 'cdk.out' });
new TenantStack(app, 'Wakeful-acme', { tenant: 'acme', settings: { region: 'eu-west-1', sandbox: {} } });

const resources: { Type: string }[] = Object.values(
  app.synth().getStackByName('Wakeful-acme').template.Resources,
);
console.log(`${resources.filter(({ Type }) => Type === 'AWS::Lambda::Function').length} functions`);

// @ts-expect-error A budget is a number.
export const wrong: TenantSettings = { budgets: { userDailyUsd: '5' } };
