import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { printedIn } from '../built.ts';
import { lostNames } from './lost-names.ts';

/**
 * The resources that hold data, or an address that clients hold. With each are the properties whose change would
 * replace it, or put what it holds out of reach.
 */
const STATEFUL = {
  'AWS::S3::Bucket': ['BucketName', 'VersioningConfiguration'],
  'AWS::DynamoDB::Table': ['TableName', 'KeySchema', 'LocalSecondaryIndexes', 'TimeToLiveSpecification'],
  'AWS::SecretsManager::Secret': ['Name', 'GenerateSecretString'],
  'AWS::SQS::Queue': ['QueueName', 'FifoQueue'],
  'AWS::Scheduler::ScheduleGroup': ['Name'],
  'AWS::Cognito::UserPool': ['UsernameAttributes', 'AliasAttributes', 'UsernameConfiguration'],
  'AWS::Cognito::UserPoolClient': ['UserPoolId', 'GenerateSecret'],
  'AWS::Cognito::UserPoolDomain': ['UserPoolId', 'Domain'],
  'AWS::ApiGateway::RestApi': [],
  'AWS::ApiGateway::Stage': ['StageName'],
  'AWS::ApiGateway::DomainName': ['DomainName'],
  'AWS::SNS::Topic': ['TopicName'],
  'AWS::Logs::LogGroup': ['LogGroupName'],
};

/** What a tenant's settings file may hold, as a JSON Schema. */
export async function observeSettings(root) {
  const { TenantSettings } = await import(resolve(root, 'infra/tenant-settings.ts'));
  return z.toJSONSchema(TenantSettings, { io: 'input' });
}

/** Takes settings by tenant. Returns, for each tenant, what an upgrade of its stack must keep. */
export async function observeStacks(root, tenants) {
  const program = resolve('test/releases/surface/print-templates.mjs');
  const templates = await printedIn(root, [program, JSON.stringify(tenants)]);
  return Object.fromEntries(Object.entries(templates).map(([tenant, one]) => [tenant, summaryOf(one)]));
}

function summaryOf({ Resources, Outputs }) {
  const stateful = Object.entries(Resources)
    .filter(([, { Type }]) => STATEFUL[Type])
    .map(([id, { Type, DeletionPolicy = 'Delete', Properties = {} }]) => {
      const fixed = STATEFUL[Type].map((name) => [name, Properties[name] ?? null]);
      return [id, { Type, DeletionPolicy, ...Object.fromEntries(fixed) }];
    });
  const variables = Object.values(Resources)
    .flatMap(({ Properties }) => Object.entries(Properties?.Environment?.Variables ?? {}))
    .map(([name, value]) => (typeof value === 'string' ? `${name}=${value}` : name));
  return {
    stateful: Object.fromEntries(stateful),
    outputs: Object.keys(Outputs).sort(),
    variables: [...new Set(variables)].sort(),
  };
}

export function stackLosses({ stateful, ...names }, now) {
  const resources = Object.entries(stateful).flatMap(([id, was]) => {
    const current = now.stateful[id];
    if (!current) return [`${id}: is gone`];
    const isSafer = (name) => name === 'DeletionPolicy' && current[name] === 'Retain';
    return Object.keys(was)
      .filter((name) => !isDeepStrictEqual(was[name], current[name]) && !isSafer(name))
      .map((name) => `${id}: its ${name} has changed`);
  });
  return [...resources, ...lostNames(names, now)];
}
