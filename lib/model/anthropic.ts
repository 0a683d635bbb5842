import Anthropic from '@anthropic-ai/sdk';
import { MINUTE } from '../platform/clock.ts';
import type { Secret, Secrets } from '../platform/platform.ts';
import { classify } from './anthropic-errors.ts';
import { asksForAnHour } from './cache.ts';
import type { Model, ModelRequest } from './model.ts';
import { plainFetch } from './plain-fetch.ts';
import { droppingRefusedHours } from './refused-hours.ts';
import { spellingOutSchemas } from './unenforced-schema.ts';
import { NO_TOKENS, type Tokens } from './usage.ts';
import { wellFormed } from './well-formed.ts';

const API_KEY: Secret = { variable: 'ANTHROPIC_API_KEY', idVariable: 'WAKEFUL_ANTHROPIC_KEY_SECRET' };

/** The API pings while it thinks, so a stream this quiet is dead. */
const STREAM_IDLE_MS = 2 * MINUTE;

/** The SDK's retries would sleep for any `retry-after`; the run has its own policy. */
export const CLIENT_OPTIONS = { maxRetries: 0, streamIdleTimeout: STREAM_IDLE_MS };

export function anthropicModel(secrets: Secrets, baseURL?: string): Model {
  let client: Anthropic | undefined;
  const model = streamingModel(async () => {
    const apiKey = await secrets.get(API_KEY);
    if (!apiKey || !/^[!-~]+$/.test(apiKey)) return undefined;
    if (client?.apiKey !== apiKey)
      client = new Anthropic({ apiKey, baseURL, fetch: plainFetch, ...CLIENT_OPTIONS });
    return client;
  });
  return spellingOutSchemas(model);
}

/** `connect` gives undefined if there is no usable key. */
export function streamingModel(
  connect: () => Promise<{ messages: Pick<Anthropic['messages'], 'stream'> } | undefined>,
): Model {
  return droppingRefusedHours(async (request, { signal, onText }) => {
    let tokens = NO_TOKENS;
    try {
      const client = await connect();
      if (!client) {
        const message = 'It is missing, or has a character that no key has.';
        return { kind: 'error', error: { kind: 'key_refused', message }, tokens };
      }

      const stream = client.messages.stream(wellFormed(parameters(request)), { signal });
      stream.on('text', (delta) => onText(delta));
      stream.on('streamEvent', (_event, { usage }) => {
        tokens = tokensOf(usage, request);
      });

      const { content: blocks, stop_reason, stop_details } = await stream.finalMessage();
      const content = wellFormed(blocks);
      const refusalCategory = stop_details?.category ?? undefined;
      return { kind: 'reply', content, stopReason: stop_reason ?? 'missing', refusalCategory, tokens };
    } catch (error) {
      return signal.aborted ? { kind: 'aborted', tokens } : { kind: 'error', error: classify(error), tokens };
    }
  });
}

/** Current models reject sampling parameters, a thinking budget and a forced tool, so none is sent. */
function parameters({ model, maxTokens, effort, system, tools, messages, schema }: ModelRequest) {
  const format = schema && { type: 'json_schema' as const, schema };
  return {
    model,
    max_tokens: maxTokens,
    system,
    messages,
    ...(tools.length > 0 && { tools }),
    ...((effort || format) && { output_config: { effort, format } }),
  };
}

/** If a server does not say how long it keeps what it wrote, that is taken to be as long as was asked. */
function tokensOf(usage: Partial<Anthropic.Usage> | undefined, request: ModelRequest): Tokens {
  const written = usage?.cache_creation_input_tokens ?? 0;
  const forAnHour =
    usage?.cache_creation?.ephemeral_1h_input_tokens ?? (asksForAnHour(request) ? written : 0);
  return {
    inputTokens: usage?.input_tokens ?? 0,
    outputTokens: usage?.output_tokens ?? 0,
    cacheReadTokens: usage?.cache_read_input_tokens ?? 0,
    cacheWriteTokens: written,
    hourWriteTokens: Math.min(forAnHour, written),
  };
}
