import { type Model, type ModelRequest, textOf } from './model.ts';

/**
 * Some servers, llama.cpp's among them, drop a reply's schema without a word, so that the model never learns of it.
 * Once a finished reply is not JSON, the schema goes into the prompt too. That call is not repeated, as it was paid for.
 * Others, such as Bedrock for some models, reject a schema. That costs nothing, so the call is made again with the
 * schema in the prompt alone, and if that works this process goes on so for that model.
 */
export function spellingOutSchemas(model: Model): Model {
  let isIgnored = false;
  const refusing = new Set<string>();
  return async (request, options) => {
    if (!request.schema) return model(request, options);
    if (!refusing.has(request.model)) {
      const result = await model(isIgnored ? spelledOut(request) : request, options);
      if (result.kind === 'reply' && result.stopReason === 'end_turn' && !isJson(textOf(result.content)))
        isIgnored = true;
      if (result.kind !== 'error' || result.error.kind !== 'rejected') return result;
    }
    const result = await model({ ...spelledOut(request), schema: undefined }, options);
    if (result.kind === 'reply') refusing.add(request.model);
    return result;
  };
}

function spelledOut(request: ModelRequest): ModelRequest {
  const text = `\n\nReply with one JSON object and nothing else. It must fit this JSON Schema:\n${JSON.stringify(request.schema)}`;
  return { ...request, system: [...request.system, { type: 'text', text }] };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
