import { ApiError, type FieldError, Unreachable } from '../../lib/client/index.ts';
import { type AppKey, locale, say } from './say.ts';

/** A problem that is already in the user's words. */
export class Refusal extends Error {}

const BY_CODE = new Map<string, AppKey>([
  ['invalid_path', 'problem.name'],
  ['address_refused', 'problem.address'],
  ['token_missing', 'problem.token'],
  ['token_invalid', 'problem.token'],
  ['token_expired', 'problem.tokenExpired'],
  ['suspended', 'problem.suspended'],
  ['not_found', 'problem.gone'],
  ['already_exists', 'problem.exists'],
  ['ambiguous_name', 'problem.exists'],
  ['path_conflict', 'problem.exists'],
  ['illegal_transition', 'problem.movedOn'],
  ['already_decided', 'problem.decided'],
  ['precondition_failed', 'problem.movedOn'],
  ['dependency_cycle', 'problem.cycle'],
  ['switched_off', 'problem.switchedOff'],
  ['rate_limited', 'problem.busy'],
  ['contended', 'problem.busy'],
  ['forgetting', 'problem.busy'],
  ['unavailable', 'problem.busy'],
  ['storage_full', 'problem.full'],
]);

/** For these a reader of English is given the server's sentence, which says which limit, or why. */
const WITH_DETAIL = new Map<string, AppKey>([
  ['invalid_request', 'problem.refused'],
  ['too_large', 'problem.tooLarge'],
  ['unsupported_media_type', 'problem.refused'],
  ['limit_reached', 'problem.limit'],
  ['connector_failed', 'problem.connector'],
]);

/** Puts a failure in the user's words. With a form, a field at fault is called by its label. */
export function explain(error: unknown, form?: HTMLFormElement): string {
  if (error instanceof Refusal) return error.message;
  if (error instanceof Unreachable) return say(navigator.onLine ? 'problem.unreachable' : 'problem.offline');
  if (!(error instanceof ApiError)) return say('problem.unknown');
  const [field] = error.errors;
  if (field) return aboutField(field, labelOf(field, form));
  const general = WITH_DETAIL.get(error.code);
  return general
    ? withDetail(general, error.message, form)
    : say(BY_CODE.get(error.code) ?? 'problem.unknown');
}

/** The server begins its sentence with the field or the file that it is about. */
function withDetail(general: AppKey, detail: string, form: HTMLFormElement | undefined): string {
  const [, field = '', reason = detail] = /^([^:]{1,255}): (.*)/s.exec(detail) ?? [];
  const label = labelOf({ field }, form);
  const subject = label ? say('field.named', { label }) : /\.[^.]+$/.test(field) && !form ? field : undefined;
  const sentence = locale().startsWith('en') ? reason : say(general);
  return subject
    ? say('common.named', { name: subject, value: sentence })
    : sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

function aboutField({ code, limit }: FieldError, label: string | undefined): string {
  const field = label ? say('field.named', { label }) : say('field.unnamed');
  if (limit === undefined) return say('field.invalid', { field });
  const key = {
    too_long: 'field.tooLong',
    too_short: limit > 1 ? 'field.tooShort' : 'field.empty',
    too_big: 'field.tooBig',
    too_small: 'field.tooSmall',
    too_many: 'field.tooMany',
    invalid: 'field.invalid',
  } as const;
  return say(key[code], { field, limit });
}

/** An input is named for its field of the request, such as `schedule.at`, or for a part of that. */
function labelOf({ field }: { field: string }, form: HTMLFormElement | undefined): string | undefined {
  const input = [field, ...field.split('.').reverse()]
    .map((name) => form?.elements.namedItem(name))
    .find((found) => found instanceof Element);
  return input?.ariaLabel ?? input?.closest('label')?.firstChild?.textContent?.trim();
}
