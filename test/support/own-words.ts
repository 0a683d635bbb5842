import { httpError, lastMessageOf } from './scripts.ts';

/** A clean call's answer that adds these lines at the end of the file. */
export const adding = (...texts) => ({
  stated: 'all',
  lines: texts.map((text) => ({ action: 'add', line: 0, text })),
});

/** A clean call's answer when the owner's words state nothing for the file. */
export const NOT_STATED = { stated: 'none', lines: [] };

/** A ruling's reading. With no subjects, it forbids that for everything. */
export const forbidding = (act, ...subjects) => ({
  forbids: [act],
  everything: subjects.length === 0,
  subjects,
});
export const HARMLESS = { forbids: [], everything: false, subjects: [] };

/**
 * A script for the small model's calls at the gate, which passes any other call to `otherwise`.
 * - `saves({file, lines, typed})` answers a file's clean call.
 * - `settings({now, typed})` gives the settings that the owner's words state, by name.
 * - `reading({heading, text})` reads one ruling.
 * Each may be a value instead of a function. A call with no entry fails.
 */
export function atTheGate({ saves, settings, reading }, otherwise = httpError(500, 'api_error')) {
  const given = (entry, input) => (typeof entry === 'function' ? entry(input) : entry);
  const answers = {
    stated: saves && ((input) => given(saves, input)),
    settings:
      settings &&
      ((input) => ({
        settings: Object.entries(given(settings, input)).map(([name, value]) => ({
          name,
          value: String(value),
        })),
      })),
    rulings:
      reading &&
      (({ rulings }) => ({
        rulings: rulings.map((one) => ({ number: one.number, ...given(reading, one) })),
      })),
  };
  return async (request) => {
    const field = fieldOf(request);
    if (!field) return given(otherwise, request);
    const answer = await answers[field]?.(JSON.parse(lastMessageOf(request)));
    return answer ? { text: JSON.stringify(answer) } : httpError(500, 'api_error');
  };
}

const fieldOf = (request) =>
  ['stated', 'settings', 'rulings'].find((name) => name in request.output_config.format.schema.properties);

/** The input of each call that the small model has had at the gate. */
export const askedAtTheGate = (model) =>
  model.smallRequests.filter(fieldOf).map((one) => JSON.parse(lastMessageOf(one)));
