import { App, Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { expect, test } from 'vitest';
import { grantPermissions } from '../../infra/permissions.ts';
import { Storage } from '../../infra/storage.ts';
import { parseTenantSettings, variablesOf } from '../../infra/tenant-settings.ts';
import { Timers } from '../../infra/timers.ts';

/** The models that the search function may call, with no bundle built. */
function modelsFor(settings) {
  const variables = variablesOf(parseTenantSettings({ ...settings }, 'test'));
  const stack = new Stack(new App(), 'Stack', { env: { account: '123456789012', region: 'eu-west-2' } });
  const statements = [];
  const search = {
    role: new Role(stack, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') }),
    addToRolePolicy: (statement) => statements.push(statement),
  };
  const [storage, timers] = [new Storage(stack, 'Storage'), new Timers(stack, 'Timers')];
  grantPermissions({ search }, { storage, timers, variables });
  const calling = statements.filter(({ actions }) => actions.includes('bedrock:InvokeModel'));
  return calling.flatMap(({ resources }) => resources).map((arn) => arn.split(':bedrock:')[1]);
}

const embeddersFor = (model) => modelsFor({ embedder: { kind: 'bedrock', model } });

test('an embedder is allowed in the region of the stack', () => {
  expect(embeddersFor('cohere.embed-v4:0')).toEqual(['eu-west-2::foundation-model/cohere.embed-v4:0']);
});

test('an embedder behind an inference profile is allowed through that, in any region', () => {
  expect(embeddersFor('eu.cohere.embed-v4:0')).toEqual([
    'eu-west-2:123456789012:inference-profile/eu.cohere.embed-v4:0',
    '*::foundation-model/cohere.embed-v4:0',
  ]);
});

test('a reranker is allowed only if the tenant asks for it, and only in its region', () => {
  const embedder = { kind: 'off' };

  expect(modelsFor({ embedder })).toEqual([]);
  expect(modelsFor({ embedder, reranker: { kind: 'bedrock', region: 'eu-central-1' } })).toEqual([
    'eu-central-1::foundation-model/cohere.rerank-v3-5:0',
  ]);
});
