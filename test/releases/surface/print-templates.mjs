// Run in a built checkout. Prints the template of each tenant in its argument, made by `wakeful/cdk` without the bundles.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const require = createRequire(resolve('package.json'));
const { App } = require('aws-cdk-lib');
const { TenantStack } = await import(pathToFileURL(require.resolve('wakeful/cdk')).href);

const outdir = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
process.once('exit', () => rmSync(outdir, { recursive: true }));
const { context } = JSON.parse(readFileSync('cdk.json', 'utf8'));
const app = new App({ outdir, context: { ...context, 'aws:cdk:bundling-stacks': [] } });
const tenants = Object.entries(JSON.parse(process.argv[2]));
for (const [tenant, settings] of tenants) new TenantStack(app, `Wakeful-${tenant}`, { tenant, settings });
const assembly = app.synth();
const templates = tenants.map(([tenant]) => [tenant, assembly.getStackByName(`Wakeful-${tenant}`).template]);
console.log(JSON.stringify(Object.fromEntries(templates)));
