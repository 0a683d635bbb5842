import { randomUUID } from 'node:crypto';
import { CognitoIdentityProvider } from '@aws-sdk/client-cognito-identity-provider';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { Scheduler } from '@aws-sdk/client-scheduler';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { API_KEY } from '../support/model-server.ts';
import { CONNECTOR_ARN, IMAGE_ARN } from './microvms.ts';
import { resolved } from './template.ts';

/** In the order in which they can be made. Each gives what `Ref` and `Fn::GetAtt` would. moto's own CloudFormation skips too much. */
const MAKERS = {
  async 'DynamoDB::Table'(
    TableName,
    { KeySchema, AttributeDefinitions, GlobalSecondaryIndexes, BillingMode },
  ) {
    const { TableDescription } = await new DynamoDB().createTable({
      TableName,
      KeySchema,
      AttributeDefinitions,
      GlobalSecondaryIndexes,
      BillingMode,
    });
    return { Ref: TableName, Arn: TableDescription.TableArn };
  },
  async 'S3::Bucket'(Bucket, { VersioningConfiguration }) {
    await new S3().createBucket({ Bucket });
    await new S3().putBucketVersioning({ Bucket, VersioningConfiguration });
    return { Ref: Bucket, Arn: `arn:aws:s3:::${Bucket}` };
  },
  async 'SQS::Queue'(name, { FifoQueue, VisibilityTimeout = 30, RedrivePolicy }) {
    const Attributes = {
      FifoQueue: String(FifoQueue),
      VisibilityTimeout: String(VisibilityTimeout),
      ...(RedrivePolicy && { RedrivePolicy: JSON.stringify(RedrivePolicy) }),
    };
    const { QueueUrl } = await new SQS().createQueue({ QueueName: `${name}.fifo`, Attributes });
    return { Ref: QueueUrl, Arn: `arn:aws:sqs:us-east-1:123456789012:${name}.fifo` };
  },
  'SecretsManager::Secret': async (Name) => ({
    Ref: (await new SecretsManager().createSecret({ Name, SecretString: API_KEY })).ARN,
  }),
  'Scheduler::ScheduleGroup': async (Name) => ({
    Ref: Name,
    Arn: (await new Scheduler().createScheduleGroup({ Name })).ScheduleGroupArn,
  }),
  'Lambda::MicrovmImage': () => ({ ImageArn: IMAGE_ARN, LatestActiveImageVersion: '1.0' }),
  'Lambda::NetworkConnector': () => ({ Arn: CONNECTOR_ARN }),
  async 'Cognito::UserPool'(PoolName, { UsernameAttributes, Policies }) {
    const { Id } = (
      await new CognitoIdentityProvider().createUserPool({ PoolName, UsernameAttributes, Policies })
    ).UserPool;
    return { Ref: Id, Arn: `arn:aws:cognito-idp:us-east-1:123456789012:userpool/${Id}` };
  },
  async 'Cognito::UserPoolClient'(ClientName, { UserPoolId, ExplicitAuthFlows }) {
    const { UserPoolClient } = await new CognitoIdentityProvider().createUserPoolClient({
      ClientName,
      UserPoolId,
      ExplicitAuthFlows,
    });
    return { Ref: UserPoolClient.ClientId };
  },
};

/** Makes a template's stateful resources at `AWS_ENDPOINT_URL`. Returns them by logical id. */
export async function makeResources({ resources }) {
  const made = {};
  for (const [type, make] of Object.entries(MAKERS)) {
    for (const { id, Properties = {} } of resources(type))
      made[id] = await make(`r-${randomUUID()}`, resolved(Properties, made));
  }
  return made;
}
