import { httpError, lastMessageOf } from './scripts.ts';

export const fact = (kind, subject, text) => ({ kind, subject, text });

const NO_HANDOFF = { done: '', status: '', blocked: '', next: '' };

/** Which background call this is, by the shape that it asks for. */
export function purposeOf(request) {
  const { facts, summary, checks, breaches, checklist } = request.output_config.format.schema.properties;
  if (checklist) return 'heartbeat';
  return facts ? 'flush' : summary ? 'summary' : checks ? 'review' : breaches ? 'nightly' : 'dream';
}

/** A reading of HEARTBEAT.md. A line that has one of these phrases means what is given for it, and any other is standing. */
export const readAs =
  (meanings = {}) =>
  (input) =>
    [...input.matchAll(/^(\d+)\| (?!#)(.*)/gm)].map(([, number, text]) => ({
      lines: [Number(number)],
      kind: 'standing',
      ...Object.entries(meanings).find(([phrase]) => text.includes(phrase))?.[1],
    }));

export const every = (everyMinutes) => ({ kind: 'routine', everyMinutes });

/** A small model that only reads HEARTBEAT.md. */
export const reading = (meanings) => smallModel({ checklist: readAs(meanings) });

/**
 * A script for the small model. Each entry is a value, or a function of the input. A purpose with none fails, but
 * HEARTBEAT.md is read as standing items.
 */
export function smallModel({
  facts,
  handoff = NO_HANDOFF,
  summary,
  actions,
  checks,
  breaches,
  checklist = readAs(),
  ...extras
}) {
  return async (request) => {
    const purpose = purposeOf(request);
    const entry = {
      flush: facts,
      summary,
      dream: actions,
      review: checks,
      nightly: breaches,
      heartbeat: checklist,
    }[purpose];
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
      heartbeat: { checklist: value },
    };
    return { text: JSON.stringify(answers[purpose]) };
  };
}
