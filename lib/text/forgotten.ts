/** The mark that is left in a message in place of what was forgotten. */
export const MARK = '[forgotten]';

/** Removes the marks from a scrubbed text that is going to be sent or acted on. */
export function withoutMarks(text: string): string {
  return text.replaceAll(`${MARK} `, '').replaceAll(MARK, '').trim();
}

/** Scrubs every string in a JSON value. */
export function scrubStrings(value: unknown, scrub: (text: string) => string): unknown {
  return JSON.parse(JSON.stringify(value ?? null), (_, part: unknown) =>
    typeof part === 'string' ? scrub(part) : part,
  );
}
