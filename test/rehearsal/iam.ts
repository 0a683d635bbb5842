import { IMAGE_ARN, microvmOperation } from './microvms.ts';
import { resolved } from './template.ts';

const arn = (service, resource) => `arn:aws:${service}:us-east-1:123456789012:${resource}`;
const ITEM_ACTIONS = {
  Put: 'PutItem',
  Delete: 'DeleteItem',
  ConditionCheck: 'ConditionCheckItem',
  Update: 'UpdateItem',
};

/** The permissions that a request needs, as `[action, resource]`, by each service's authorization reference. */
const NEEDS = {
  dynamodb({ operation, input }) {
    // A transaction has no action of its own.
    const parts = input.TransactItems?.flatMap(Object.entries).map(([kind, part]) => [
      ITEM_ACTIONS[kind],
      part,
    ]) ?? [[operation, input]];
    return parts.map(([action, { TableName, IndexName }]) => [
      action,
      arn('dynamodb', `table/${TableName}${IndexName ? `/index/${IndexName}` : ''}`),
    ]);
  },
  s3({ method, url: { pathname, searchParams }, headers, text }) {
    const resource = `arn:aws:s3:::${decodeURIComponent(pathname.slice(1)).replace(/\/$/, '')}`;
    if (searchParams.has('delete'))
      return [...text().matchAll(/<Key>(.*?)<\/Key>(<VersionId>)?/gs)].map(([, key, version]) => [
        `DeleteObject${version ? 'Version' : ''}`,
        `${resource}/${key}`,
      ]);
    if (!resource.includes('/'))
      return [[searchParams.has('versions') ? 'ListBucketVersions' : 'ListBucket', resource]];
    const action = `${{ PUT: 'Put', DELETE: 'Delete' }[method] ?? 'Get'}Object${searchParams.has('versionId') ? 'Version' : ''}`;
    return [[action, resource], ...(headers['if-match'] ? [['GetObject', resource]] : [])];
  },
  sqs: ({ operation, input }) => [[operation, arn('sqs', input.QueueUrl.split('/').at(-1))]],
  'cognito-idp': ({ operation, input }) => [[operation, arn('cognito-idp', `userpool/${input.UserPoolId}`)]],
  secretsmanager: ({ operation, input }) => [[operation, input.SecretId]],
  scheduler({ method, url, input }) {
    const schedule = arn(
      'scheduler',
      `schedule/${input.GroupName ?? url.searchParams.get('groupName')}/${url.pathname.split('/').at(-1)}`,
    );
    return method === 'DELETE'
      ? [['DeleteSchedule', schedule]]
      : [
          ['CreateSchedule', schedule],
          ['iam:PassRole', input.Target.RoleArn],
        ];
  },
  sns({ text }) {
    const form = new URLSearchParams(text());
    return [
      [
        form.get('Action'),
        form.get('PlatformApplicationArn') ?? form.get('EndpointArn') ?? form.get('TargetArn'),
      ],
    ];
  },
  lambda(request) {
    const { name, input } = microvmOperation(request) ?? { name: 'Unknown', input: {} };
    // A machine is authorized by its image, and a connector is passed even if the request names none.
    const own = [name, input.imageIdentifier ?? IMAGE_ARN];
    return name === 'RunMicrovm' ? [own, ['PassNetworkConnector', '*']] : [own];
  },
  transcribe({ operation, input }) {
    if (operation !== 'StartTranscriptionJob')
      return [[operation, arn('transcribe', `transcription-job/${input.TranscriptionJobName}`)]];
    return [
      [operation, '*'],
      ['s3:GetObject', input.Media.MediaFileUri.replace('s3://', 'arn:aws:s3:::')],
    ];
  },
  bedrock({ url }) {
    const [, , model, how] = decodeURIComponent(url.pathname).split('/');
    const action = how === 'invoke' ? 'InvokeModel' : 'InvokeModelWithResponseStream';
    const [, plain] = /^\w+\.(anthropic\..*)/.exec(model) ?? [];
    const foundation = [action, `arn:aws:bedrock:us-east-1::foundation-model/${plain ?? model}`];
    return plain ? [[action, arn('bedrock', `inference-profile/${model}`)], foundation] : [foundation];
  },
};

export function needsOf(request) {
  const needs = NEEDS[request.service]?.(request) ?? [[request.operation, '*']];
  return needs.map(([action, resource]) => ({
    action: action.includes(':') ? action : `${request.service}:${action}`,
    resource,
  }));
}

/** By function: each action on each resource that its role's policies allow. */
export function grantsOf({ functions, resources }, made) {
  const entries = Object.entries(functions).map(([name, { Role }]) => {
    const policies = resources('IAM::Policy').filter(
      ({ Properties }) => Properties.Roles[0].Ref === Role['Fn::GetAtt'][0],
    );
    const statements = policies.flatMap(({ Properties }) =>
      resolved(Properties.PolicyDocument.Statement, made),
    );
    if (statements.some(({ Effect, Condition }) => Effect !== 'Allow' || Condition))
      throw new Error('Only plain grants are understood.');
    return [
      name,
      statements.flatMap(({ Action, Resource }) =>
        [Action].flat().flatMap((action) => [Resource].flat().map((resource) => ({ action, resource }))),
      ),
    ];
  });
  return Object.fromEntries(entries);
}

const matches = (pattern, text) =>
  new RegExp(`^${pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*')}$`, 's').test(text);

export const allows = (grants, { action, resource }) =>
  grants.some((grant) => matches(grant.action, action) && matches(grant.resource, resource));
