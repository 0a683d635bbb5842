import { httpError, lastMessageOf } from './scripts.ts';

export const fact = (kind, subject, text) => ({ kind, subject, text });

const NO_HANDOFF = { done: '', status: '', blocked: '', next: '' };

/** Which background call this is, by the shape that it asks for. */
export function purposeOf(request) {
  const { facts, summary, checks, breaches } = request.output_config.format.schema.properties;
  return facts ? 'flush' : summary ? 'summary' : checks ? 'review' : breaches ? 'nightly' : 'dream';
}

/** A script for the small model. Each entry is a value, or a function of the input. A purpose with none fails. */
export function smallModel({ facts, handoff = NO_HANDOFF, summary, actions, checks, breaches, ...extras }) {
  return async (request) => {
    const purpose = purposeOf(request);
    const entry = { flush: facts, summary, dream: actions, review: checks, nightly: breaches }[purpose];
    const value = typeof entry === 'function' ? await entry(lastMessageOf(request)) : entry;
    if (value === undefined) return httpError(500, 'api_error');
    const answers = {
      flush: {
        facts: value,
        handoff,
        ...Object.fromEntries(
          Object.entries(extras).map(([field, list]) => [
            field,
            typeof list === 'function' ? list(lastMessageOf(request)) : list,
          ]),
        ),
      },
      summary: { summary: value },
      dream: { actions: value },
      review: { checks: value },
      nightly: { breaches: value },
    };
    return { text: JSON.stringify(answers[purpose]) };
  };
}
