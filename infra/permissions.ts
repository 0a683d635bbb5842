import { Stack, Validations } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { modelsIn, readSettings } from '../lib/core/runs/settings.ts';
import { JOB_PREFIX } from '../lib/platform/aws/amazon-transcriber.ts';
import { DEFAULT_BEDROCK_MODEL } from '../lib/platform/aws/bedrock-embedder.ts';
import { DEFAULT_BEDROCK_RERANKER } from '../lib/platform/aws/bedrock-reranker.ts';
import { TABLE_LAYOUT } from '../lib/platform/aws/table-layout.ts';
import type { Functions } from './bundled-function.ts';
import type { Storage } from './storage.ts';
import type { Timers } from './timers.ts';

interface Resources {
  storage: Storage;
  timers: Timers;
  anthropicKey: ISecret | undefined;
  variables: Record<string, string>;
  /** The ARNs in the `secrets` setting. */
  named?: string[];
  poolArn?: string;
}

type Grant = [actions: string[], resources: (string | undefined)[]];
type Ability = keyof ReturnType<typeof abilitiesOn>;

/** The id of an inference profile is a geography, and then a model's: `us.cohere.embed-v4:0`. */
const PROFILE = /^[a-z-]+\.([a-z]+\..+)$/;

const WORKER: Ability[] = [
  'changeRows',
  'changeFiles',
  'readSkills',
  'ringChat',
  'ringBackground',
  'arm',
  'unseal',
  'embed',
  'rerank',
  'callModel',
  'searchWeb',
  'useSecrets',
  'runSandboxes',
  'endSandboxes',
];

/** Besides `readRows`, which they all have. */
const NEEDS: Record<keyof Functions, Ability[]> = {
  api: [
    'changeRows',
    'changeFiles',
    'readSkills',
    'eraseFiles',
    'noteErasures',
    'ringChat',
    'ringBackground',
    'arm',
    'disarm',
    'unseal',
    'addDevices',
    'manageSignIns',
    'removeSignIns',
    'useSecrets',
    'dropDevices',
    'endSandboxes',
  ],
  stream: [],
  chat: ['changeRows', 'changeFiles', 'ringChat', 'ringBackground'],
  // A user's first request makes their main agent, whichever function gets it.
  search: ['changeRows', 'addFiles', 'ringBackground', 'embed', 'rerank'],
  turn: [...WORKER, 'transcribe'],
  indexer: [...WORKER, 'eraseFiles', 'push', 'dropDevices'],
  // It finishes deletions that were cut short.
  heartbeat: [
    'changeRows',
    'sweep',
    'addFiles',
    'eraseFiles',
    'noteErasures',
    'ringChat',
    'ringBackground',
    'arm',
    'disarm',
    'removeSignIns',
    'dropDevices',
    'endSandboxes',
  ],
  schedule: ['changeRows', 'ringBackground', 'arm'],
};

export function grantPermissions(functions: Functions, resources: Resources): void {
  const abilities = abilitiesOn(resources);
  for (const [name, made] of Object.entries(functions)) {
    const needs = Object.entries(NEEDS).find(([own]) => own === name)?.[1] ?? [];
    for (const [actions, arns] of [abilities.readRows, ...needs.map((need) => abilities[need])].flat()) {
      const given = arns.filter((arn) => arn !== undefined);
      if (given.length > 0) made.addToRolePolicy(new PolicyStatement({ actions, resources: given }));
    }
    Validations.of(made.role ?? made).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason:
        "Users' objects, timers and devices are made at run time, so only their prefix can be named. X-Ray, PassNetworkConnector and StartTranscriptionJob take no resource.",
    });
  }
}

function abilitiesOn({ storage, timers, anthropicKey, variables, named = [], poolArn }: Resources) {
  const { bucket, table, chatQueue, backgroundQueue, dataKey } = storage;
  const { partition, region, account } = Stack.of(storage);
  const under = (...prefixes: string[]) => prefixes.map((prefix) => bucket.arnForObjects(`${prefix}*`));
  const [bodies, workspaces] = ['users/*/bodies/', 'users/*/agents/'];
  const applications = Object.entries(variables).flatMap(([name, arn]) =>
    /^WAKEFUL_PUSH_\w+_ARN$/.test(name) ? arn : [],
  );
  const devices = applications.flatMap((arn) => [arn, `${arn.replace(':app/', ':endpoint/')}/*`]);
  const secrets = (...arns: (string | undefined)[]): Grant => [['secretsmanager:GetSecretValue'], arns];
  const {
    WAKEFUL_EMBEDDINGS: embedder = 'bedrock',
    WAKEFUL_EMBEDDINGS_MODEL: embedding = DEFAULT_BEDROCK_MODEL,
    WAKEFUL_RERANK_MODEL: reranking = DEFAULT_BEDROCK_RERANKER,
    WAKEFUL_BEDROCK_PREFIX: prefix,
    WAKEFUL_MICROVM_IMAGE: image,
  } = variables;
  const isAmazon = variables.WAKEFUL_TRANSCRIBE === 'amazon';
  const cognito = (...actions: string[]) => actions.map((action) => `cognito-idp:${action}`);
  const onBedrock = (id: string, where = region) => {
    const [, behind] = PROFILE.exec(id) ?? [];
    // A profile passes each call on to the model in one of several regions.
    return behind
      ? [
          `arn:${partition}:bedrock:${where}:${account}:inference-profile/${id}`,
          `arn:${partition}:bedrock:*::foundation-model/${behind}`,
        ]
      : [`arn:${partition}:bedrock:${where}::foundation-model/${id}`];
  };
  const claude = modelsIn(readSettings(variables)).flatMap((id) => (prefix ? onBedrock(prefix + id) : []));
  return {
    // A large record is in a blob. Without ListBucket, S3 answers 403 for a key that is missing.
    readRows: [
      [['dynamodb:GetItem', 'dynamodb:Query'], [table.tableArn]],
      [['s3:GetObject'], under(bodies)],
      [['s3:ListBucket'], [bucket.bucketArn]],
    ],
    changeRows: [
      [['dynamodb:PutItem', 'dynamodb:DeleteItem', 'dynamodb:ConditionCheckItem'], [table.tableArn]],
      [['s3:PutObject'], under(bodies)],
    ],
    sweep: [[['dynamodb:Query'], [`${table.tableArn}/index/${TABLE_LAYOUT.dueIndex.name}`]]],
    addFiles: [[['s3:GetObject', 's3:PutObject'], under(workspaces)]],
    changeFiles: [
      [['s3:GetObject', 's3:PutObject'], under('users/', 'deletions/')],
      [['s3:GetObjectVersion', 's3:DeleteObject'], under(workspaces)],
      [['s3:ListBucketVersions'], [bucket.bucketArn]],
    ],
    eraseFiles: [
      [['s3:DeleteObjectVersion'], under('users/', 'deletions/')],
      [['s3:ListBucketVersions'], [bucket.bucketArn]],
    ],
    readSkills: [[['s3:GetObject'], under('skills/')]],
    noteErasures: [[['s3:PutObject'], under('erasures/')]],
    ringChat: [[['sqs:SendMessage'], [chatQueue.queueArn]]],
    ringBackground: [[['sqs:SendMessage'], [backgroundQueue.queueArn]]],
    arm: [
      [['scheduler:CreateSchedule'], [timers.schedulesArn]],
      [['iam:PassRole'], [timers.role.roleArn]],
    ],
    disarm: [[['scheduler:DeleteSchedule'], [timers.schedulesArn]]],
    unseal: [secrets(dataKey.secretArn)],
    useSecrets: [secrets(variables.WAKEFUL_TELEGRAM_TOKEN_SECRET, ...named)],
    // Transcribe reads the recording with the caller's own right to it. Starting a job takes no resource.
    transcribe: [
      [['transcribe:StartTranscriptionJob'], [isAmazon ? '*' : undefined]],
      [
        ['transcribe:GetTranscriptionJob', 'transcribe:DeleteTranscriptionJob'],
        isAmazon ? [`arn:${partition}:transcribe:${region}:${account}:transcription-job/${JOB_PREFIX}*`] : [],
      ],
      secrets(variables.WAKEFUL_TRANSCRIBE_KEY_SECRET),
    ],
    searchWeb: [secrets(variables.WAKEFUL_SEARCH_KEY_SECRET)],
    embed: [
      [['bedrock:InvokeModel'], embedder === 'bedrock' ? onBedrock(embedding) : []],
      secrets(variables.WAKEFUL_EMBEDDINGS_KEY_SECRET),
    ],
    rerank: [
      [
        ['bedrock:InvokeModel'],
        variables.WAKEFUL_RERANK === 'bedrock' ? onBedrock(reranking, variables.WAKEFUL_RERANK_REGION) : [],
      ],
      secrets(variables.WAKEFUL_RERANK_KEY_SECRET),
    ],
    callModel: [[['bedrock:InvokeModelWithResponseStream'], claude], secrets(anthropicKey?.secretArn)],
    manageSignIns: [[cognito('AdminCreateUser', 'AdminEnableUser', 'AdminDisableUser'), [poolArn]]],
    removeSignIns: [[cognito('AdminGetUser', 'ListUsers', 'AdminDeleteUser'), [poolArn]]],
    addDevices: [[['sns:CreatePlatformEndpoint', 'sns:SetEndpointAttributes'], devices]],
    dropDevices: [[['sns:DeleteEndpoint'], devices]],
    push: [[['sns:Publish'], devices]],
    // IAM authorizes every action on a MicroVM against its image, and gives PassNetworkConnector no resource.
    runSandboxes: [
      [['lambda:RunMicrovm', 'lambda:GetMicrovm', 'lambda:CreateMicrovmAuthToken'], [image]],
      [['lambda:PassNetworkConnector'], [image && '*']],
    ],
    endSandboxes: [[['lambda:TerminateMicrovm'], [image]]],
  } satisfies Record<string, Grant[]>;
}
