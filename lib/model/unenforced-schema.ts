import { type Model, type ModelRequest, textOf } from './model.ts';

/**
 * Some servers, llama.cpp's among them, drop a reply's schema without a word, so that the model never learns of it.
 * Once a finished reply is not JSON, the schema goes into the prompt too. No call is repeated here, as each is metered.
 */
export function spellingOutSchemas(model: Model): Model {
  let isIgnored = false;
  return async (request, options) => {
    if (!request.schema) return model(request, options);
    const result = await model(isIgnored ? spelledOut(request) : request, options);
    if (result.kind === 'reply' && result.stopReason === 'end_turn' && !isJson(textOf(result.content)))
      isIgnored = true;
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
