import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, inject, onTestFinished } from 'vitest';
import { rehearse } from '../rehearsal/rehearsal.ts';
import { readAssembly, synthesize, synthesizeWithSandbox } from '../rehearsal/template.ts';
import { clientOf } from './client.ts';
import { startModel } from './scripts.ts';

/** The default tenant, synthesized once for the whole run. */
export const assembly = () => readAssembly(inject('assembly'));

let withSandbox;

/** The same tenant with a sandbox. Few tests need it, so it is synthesized on first use, beside the other. */
export function sandboxAssembly() {
  withSandbox ??= synthesizeWithSandbox(mkdtempSync(join(dirname(inject('assembly')), 'sandbox-')));
  return withSandbox;
}

const withSearch = new Map();

/** The same tenant with a search provider. A function reads the key from Secrets Manager, and never from a variable. */
export function searchAssembly(key) {
  if (!withSearch.has(key)) withSearch.set(key, synthesizeWithSearch(key));
  return withSearch.get(key);
}

async function synthesizeWithSearch(key) {
  const secrets = new SecretsManager({ endpoint: inject('moto') });
  const { ARN } = await secrets.createSecret({ Name: randomUUID(), SecretString: key });
  const folder = mkdtempSync(join(dirname(inject('assembly')), 'search-'));
  const settings = join(folder, 'search.json');
  writeFileSync(settings, JSON.stringify({ search: { provider: 'brave', keySecret: ARN } }));
  return synthesize(folder, { settings });
}

/**
 * A rehearsal for one test, which fails if a function makes a call that its policy or the SDK's schemas do not allow.
 * As locally, a test has the real sandbox if it sets `WAKEFUL_SANDBOX` to `auto`.
 */
export async function deploy(settings = {}, { from, polling = false, clock } = {}) {
  const model = await startModel();
  const template = from ?? (settings.WAKEFUL_SANDBOX === 'auto' ? await sandboxAssembly() : assembly());
  const stack = await rehearse(template, {
    moto: inject('moto'),
    model,
    settings: { WAKEFUL_RATE_LIMIT: '100000', WAKEFUL_RECALL_MS: '30000', ...settings },
    polling,
    clock,
  });
  onTestFinished(async () => {
    stack.stop();
    await new DynamoDB().deleteTable({ TableName: stack.variables.WAKEFUL_TABLE });
    expect([...stack.services.denied, ...stack.microvms.wrong]).toEqual([]);
  });
  return Object.assign(stack, {
    model,
    user: async (sub) => clientOf(stack.fetcher, await stack.token(sub)),
  });
}
