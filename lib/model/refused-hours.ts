import { asksForAnHour, withoutHours } from './cache.ts';
import type { Model } from './model.ts';

/** The API has no code for this rejection, but a server names the field that it does not know. */
const NAMES_THE_FIELD = /\bttl\b|cache_control/i;

/**
 * A compatible server, or a model on Bedrock, may refuse a cache lifetime. The refusal costs nothing, so the call is
 * made again without one under the same reservation, and this process does not ask that model for an hour again.
 */
export function droppingRefusedHours(model: Model): Model {
  const refusing = new Set<string>();
  return async (request, options) => {
    if (!asksForAnHour(request)) return model(request, options);
    if (!refusing.has(request.model)) {
      const result = await model(request, options);
      const isRefused =
        result.kind === 'error' &&
        result.error.kind === 'rejected' &&
        NAMES_THE_FIELD.test(result.error.message);
      if (!isRefused) return result;
      refusing.add(request.model);
    }
    return model(withoutHours(request), options);
  };
}
