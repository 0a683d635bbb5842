import type { Context, SQSBatchResponse, SQSEvent } from 'aws-lambda';
import { FEATURES } from '../lib/app.ts';
import { createApp } from '../lib/core/create-app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { anthropicModel } from '../lib/model/anthropic.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';

const platform = openAwsPlatform(process.env);
const prefix = process.env.WAKEFUL_BEDROCK_PREFIX;
const model = prefix
  ? (await import('../lib/model/bedrock.ts')).bedrockModel(prefix)
  : anthropicModel(platform.secrets);
const worker = platform.fairly(
  createApp(platform, readSettings(process.env, FEATURES), FEATURES).worker(model),
);

export function handler(event: SQSEvent, context: Context): Promise<SQSBatchResponse> {
  return platform.queue.deliver(event.Records, () => context.getRemainingTimeInMillis(), worker);
}
