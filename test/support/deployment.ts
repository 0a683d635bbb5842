import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { expect, inject, onTestFinished } from 'vitest';
import { rehearse } from '../rehearsal/rehearsal.ts';
import { readAssembly } from '../rehearsal/template.ts';
import { clientOf } from './client.ts';
import { startModel } from './scripts.ts';

/** The default tenant, synthesized once for the whole run. */
export const assembly = () => readAssembly(inject('assembly'));

/** A rehearsal for one test, which fails if a function makes a call that its policy does not allow. */
export async function deploy(settings = {}, { from = assembly(), polling = false, clock } = {}) {
  const model = await startModel();
  const stack = await rehearse(from, {
    moto: inject('moto'),
    model,
    settings: { WAKEFUL_RATE_LIMIT: '100000', WAKEFUL_RECALL_MS: '30000', ...settings },
    polling,
    clock,
  });
  onTestFinished(async () => {
    stack.stop();
    await new DynamoDB().deleteTable({ TableName: stack.variables.WAKEFUL_TABLE });
    expect(stack.services.denied).toEqual([]);
  });
  return Object.assign(stack, {
    model,
    user: async (sub) => clientOf(stack.fetcher, await stack.token(sub)),
  });
}
