import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { CLIENT_OPTIONS, streamingModel } from './anthropic.ts';
import type { Model } from './model.ts';
import { spellingOutSchemas } from './unenforced-schema.ts';

/** Calls Claude through Bedrock, signing with the function's role. Settings and prices keep the plain model ids. */
export function bedrockModel(prefix: string): Model {
  const client = new AnthropicBedrock(CLIENT_OPTIONS);
  const model = spellingOutSchemas(streamingModel(async () => client));
  return (request, options) => model({ ...request, model: prefix + request.model }, options);
}
