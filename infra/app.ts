import { Annotations, App, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { messageOf } from '../lib/platform/fault.ts';
import { readTenantSettings } from './tenant-settings.ts';
import { TenantStack } from './tenant-stack.ts';

const app = new App();
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));

try {
  const tenant = String(app.node.tryGetContext('tenant') ?? 'default');
  if (!/^[a-z][a-z0-9-]{0,30}$/.test(tenant))
    throw new Error('-c tenant=NAME takes up to 31 lower-case letters, digits and hyphens.');
  const given = app.node.tryGetContext('settings');
  const file = String(given ?? `tenants/${tenant}.json`);
  const settings = readTenantSettings(file);
  if (given && !settings) throw new Error(`There is no file ${file}.`);
  const stack = new TenantStack(app, `Wakeful-${tenant}`, { tenant, settings });
  if (!settings && tenant !== 'default')
    Annotations.of(stack).addInfo(`There is no ${file}, so this tenant has the default settings.`);
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
