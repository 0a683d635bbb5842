import { App } from 'aws-cdk-lib';
import { z } from 'zod';
import { TenantStack } from './tenant-stack.ts';

const Tenant = z.string().regex(/^[a-z][a-z0-9-]{0,30}$/);

const app = new App();
const tenant = Tenant.safeParse(app.node.tryGetContext('tenant') ?? 'default');
if (!tenant.success) throw new Error('-c tenant=NAME takes up to 31 lower-case letters, digits and hyphens.');

new TenantStack(app, `Wakeful-${tenant.data}`, { tenant: tenant.data });
