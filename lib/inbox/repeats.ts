import { z } from 'zod';
import { keyTermsOf } from '../memory/terms.ts';
import { DAY } from '../platform/clock.ts';
import { derivedId } from '../platform/ids.ts';
import { put, recordType, unchanged, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const MAX_ALERTS = 30;
const MAX_TERMS = 100;

/** The alerts of the last day, each as the hashes of its words. */
const AlertsRecord = recordType('alerts', z.array(z.object({ at: z.number(), terms: z.array(z.string()) })));

/** A countdown changes by itself, and is no change of state. */
const COUNTDOWN =
  /\b(?:[\d.]{1,8}|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve)\s?(?:m|mins?|minutes?|h|hrs?|hours?|d|days?)\b|[\d一二两三四五六七八九十半]{1,8}\s?个?(?:分钟|小时|天)/gi;
const FILLER = keyTermsOf(
  'still reminder remember heads fyi now left remain note urgent soon less within roughly 提醒 还有',
);

/** The writes that record an alert as sent. Undefined if it has no word that one of the last day's lacked. */
export async function noteAlert(user: UserScope, agent: string, text: string): Promise<Write[] | undefined> {
  const key = `${ownedBy(agent)}alerts`;
  const at = user.clock.now();
  const stored = await user.records.get(AlertsRecord, key);
  const recent = stored?.value.filter((alert) => at - alert.at < DAY) ?? [];
  const words = [...keyTermsOf(text.replace(COUNTDOWN, ' '))].filter((term) => !FILLER.has(term));
  const terms = (words.length > 0 ? words : [text]).map((term) => derivedId(term).slice(0, 6));
  if (recent.some((alert) => terms.every((term) => alert.terms.includes(term)))) return undefined;
  const alerts = [...recent, { at, terms: terms.slice(0, MAX_TERMS) }].slice(-MAX_ALERTS);
  return [put(AlertsRecord, key, alerts, { expect: unchanged(stored), expiresAt: at + 2 * DAY })];
}
