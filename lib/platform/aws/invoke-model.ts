import type { BedrockRuntimeClient } from '@aws-sdk/client-bedrock-runtime';

/** Calls a Bedrock model with JSON, and returns its JSON. The SDK is loaded at the first call. */
export function modelInvoker(modelId: string, task: 'embed' | 'rerank', region?: string) {
  let client: BedrockRuntimeClient | undefined;
  return async (body: object, abortSignal: AbortSignal): Promise<unknown> => {
    const { BedrockRuntimeClient, InvokeModelCommand } = await import('@aws-sdk/client-bedrock-runtime');
    client ??= new BedrockRuntimeClient({ region });
    const command = new InvokeModelCommand({
      modelId,
      contentType: 'application/json',
      accept: 'application/json',
      body: JSON.stringify(body),
    });
    const answer = await client.send(command, { abortSignal }).catch((cause: unknown) => {
      throw new Error(`Bedrock failed to ${task} (${cause instanceof Error ? cause.name : 'no answer'}).`, {
        cause,
      });
    });
    return JSON.parse(answer.body.transformToString());
  };
}
