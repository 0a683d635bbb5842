import { App, Stack } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { expect, test } from 'vitest';
import { grantPermissions } from '../../infra/permissions.ts';
import { Storage } from '../../infra/storage.ts';
import { Timers } from '../../infra/timers.ts';

/** What the search function may embed with, with no bundle built. */
function embeddersFor(model) {
  const stack = new Stack(new App(), 'Stack', { env: { account: '123456789012', region: 'eu-west-2' } });
  const statements = [];
  const search = {
    role: new Role(stack, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') }),
    addToRolePolicy: (statement) => statements.push(statement),
  };
  const [storage, timers] = [new Storage(stack, 'Storage'), new Timers(stack, 'Timers')];
  grantPermissions({ search }, { storage, timers, variables: { WAKEFUL_EMBEDDINGS_MODEL: model } });
  const { resources } = statements.find(({ actions }) => actions.includes('bedrock:InvokeModel'));
  return resources.map((arn) => arn.split(':bedrock:')[1]);
}

test('an embedder is allowed in the region of the stack', () => {
  expect(embeddersFor('cohere.embed-v4:0')).toEqual(['eu-west-2::foundation-model/cohere.embed-v4:0']);
});

test('an embedder behind an inference profile is allowed through that, in any region', () => {
  expect(embeddersFor('eu.cohere.embed-v4:0')).toEqual([
    'eu-west-2:123456789012:inference-profile/eu.cohere.embed-v4:0',
    '*::foundation-model/cohere.embed-v4:0',
  ]);
});
