import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { SchedulerClient } from '@aws-sdk/client-scheduler';
import { SQSClient } from '@aws-sdk/client-sqs';
import { z } from 'zod';
import { backendOf } from '../backend.ts';
import { chooseEmbedder } from '../choose-embedder.ts';
import { chooseReranker } from '../choose-reranker.ts';
import { chooseTranscriber } from '../choose-transcriber.ts';
import { realClock, SECOND } from '../clock.ts';
import { commaList, type Environment, readEnvironment } from '../environment.ts';
import { randomId } from '../ids.ts';
import { readOperatorProfile } from '../operator-profile.ts';
import { guardedOutbound } from '../outbound.ts';
import type { Consumer, Platform } from '../platform.ts';
import { oidcIdentity } from '../tokens.ts';
import { amazonTranscriber } from './amazon-transcriber.ts';
import { bedrockEmbedder } from './bedrock-embedder.ts';
import { bedrockReranker } from './bedrock-reranker.ts';
import { DynamoTable } from './dynamo-table.ts';
import { IndexCopies } from './index-copies.ts';
import { managedSecrets } from './managed-secrets.ts';
import { meteredLog } from './metrics.ts';
import { microvmSandbox } from './microvms/open-sandbox.ts';
import { S3Blobs } from './s3-blobs.ts';
import { S3Bucket } from './s3-bucket.ts';
import { SchedulerTimers } from './scheduler-timers.ts';
import { snsPush } from './sns-push.ts';
import { SqsQueue } from './sqs-queue.ts';
import { UserPool } from './user-pool.ts';
import { withinShare } from './worker-slots.ts';

/** The environment variables that the stack sets on its functions. */
const Variables = z.object({
  WAKEFUL_TABLE: z.string(),
  WAKEFUL_BUCKET: z.string(),
  WAKEFUL_CHAT_QUEUE_URL: z.url(),
  WAKEFUL_BACKGROUND_QUEUE_URL: z.url(),
  WAKEFUL_BACKGROUND_WORKERS: z.coerce.number().int().positive().default(200),
  WAKEFUL_SCHEDULE_GROUP: z.string(),
  WAKEFUL_SCHEDULE_FUNCTION_ARN: z.string(),
  WAKEFUL_SCHEDULE_ROLE_ARN: z.string(),
  WAKEFUL_PUSH_APNS_ARN: z.string().optional(),
  WAKEFUL_PUSH_APNS_SANDBOX_ARN: z.string().optional(),
  WAKEFUL_PUSH_FCM_ARN: z.string().optional(),
  WAKEFUL_USER_POOL: z.string().optional(),
  WAKEFUL_OIDC_ISSUER: z.url(),
  WAKEFUL_OIDC_AUDIENCE: commaList,
});

/** By default the SDK waits for ever on a dead connection. */
const requestHandler = { connectionTimeout: 3 * SECOND, socketTimeout: 20 * SECOND };

export interface AwsPlatform extends Platform {
  queue: SqsQueue;
  /** Wraps a consumer so that each user is held to their share of the background workers. */
  fairly(consumer: Consumer): Consumer;
}

export function openAwsPlatform(
  environment: Environment,
  log = meteredLog(process.stdout, environment.WAKEFUL_TENANT ?? 'default'),
  clock = realClock,
): AwsPlatform {
  const variables = readEnvironment(Variables, environment);
  const bucket = new S3Bucket(new S3Client({ requestHandler }), variables.WAKEFUL_BUCKET);
  const queues = {
    chat: variables.WAKEFUL_CHAT_QUEUE_URL,
    background: variables.WAKEFUL_BACKGROUND_QUEUE_URL,
  };
  const secrets = managedSecrets({ requestHandler }, environment);
  const table = new DynamoTable(new DynamoDBClient({ requestHandler }), variables.WAKEFUL_TABLE);
  const copies = new IndexCopies(bucket);

  return {
    indexFolder: (root) => copies.folder(root),
    embedder: chooseEmbedder(environment, secrets, 'bedrock', bedrockEmbedder),
    reranker: chooseReranker(environment, secrets, 'bedrock', bedrockReranker),
    transcriber: chooseTranscriber(environment, secrets, (usd) =>
      amazonTranscriber({ requestHandler }, variables.WAKEFUL_BUCKET, usd),
    ),
    editable: false,
    table,
    fairly: (consumer) => withinShare(consumer, table, variables.WAKEFUL_BACKGROUND_WORKERS, log),
    blobs: (root) => new S3Blobs(bucket, root),
    queue: new SqsQueue(new SQSClient({ requestHandler, useQueueUrlAsEndpoint: false }), queues, log),
    timers: new SchedulerTimers(new SchedulerClient({ requestHandler }), clock, {
      group: variables.WAKEFUL_SCHEDULE_GROUP,
      functionArn: variables.WAKEFUL_SCHEDULE_FUNCTION_ARN,
      roleArn: variables.WAKEFUL_SCHEDULE_ROLE_ARN,
    }),
    mobilePush: snsPush(
      { requestHandler },
      {
        apns: variables.WAKEFUL_PUSH_APNS_ARN,
        apns_sandbox: variables.WAKEFUL_PUSH_APNS_SANDBOX_ARN,
        fcm: variables.WAKEFUL_PUSH_FCM_ARN,
      },
    ),
    outbound: guardedOutbound(environment),
    sandbox: microvmSandbox(environment, { table, clock, log, config: { requestHandler } }),
    identity: {
      ...oidcIdentity({ issuer: variables.WAKEFUL_OIDC_ISSUER, audiences: variables.WAKEFUL_OIDC_AUDIENCE }),
      pool: variables.WAKEFUL_USER_POOL ? new UserPool(variables.WAKEFUL_USER_POOL) : undefined,
    },
    profile: readOperatorProfile(environment),
    backend: backendOf(environment, secrets),
    secrets,
    clock,
    log,
    newId: randomId,
    exclusive: false,
  };
}
