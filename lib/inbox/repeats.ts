import { z } from 'zod';
import { keyTermsOf, overlap } from '../memory/terms.ts';
import { DAY } from '../platform/clock.ts';
import { derivedId } from '../platform/ids.ts';
import { put, recordType, unchanged, type Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const MAX_ALERTS = 30;
const MAX_TERMS = 100;
const SAME_SUBJECT = 1 / 3;

/** The alerts of the last day, each as the hashes of its words. */
const AlertsRecord = recordType('alerts', z.array(z.object({ at: z.number(), terms: z.array(z.string()) })));

/** A countdown changes by itself, and is no change of state. */
const COUNTDOWN =
  /\bin (?:about |under |less than )?(?:[\d.]{1,8}|[a-z]{1,6})\s?(?:m|mins?|minutes?|h|hrs?|hours?|d|days?)\b|\b[\d.]{1,8} ?[a-z]{1,7} (?:left|remaining|to go|away|ago)\b|(?:还有)?[\d一二两三四五六七八九十半]{1,8}\s?个?(?:分钟|小时|天)[后内]?/gi;

/** Search passes over these, but they are a state. */
const STATES = /\b(up|on|off|not|no|over|out)\b/g;
const FILLER = keyTermsOf(
  'still reminder remember heads fyi now left remain note urgent soon less within roughly 提醒 还有',
);

/** The writes that record an alert as sent. Undefined if it adds no word to the last on its subject. */
export async function noteAlert(user: UserScope, agent: string, text: string): Promise<Write[] | undefined> {
  const key = `${ownedBy(agent)}alerts`;
  const at = user.clock.now();
  const stored = await user.records.get(AlertsRecord, key);
  const recent = stored?.value.filter((alert) => at - alert.at < DAY) ?? [];
  const words = [
    ...keyTermsOf(text.replace(COUNTDOWN, ' ')),
    ...new Set(text.toLowerCase().match(STATES)),
  ].filter((term) => !FILLER.has(term));
  const terms = (words.length > 0 ? words : [text]).map((term) => derivedId(term).slice(0, 6));
  // Only the last on its subject counts, so that a state which returns is news again.
  const last = recent.findLast((alert) => overlap(new Set(terms), new Set(alert.terms)) >= SAME_SUBJECT);
  if (last && terms.every((term) => last.terms.includes(term))) return undefined;
  const alerts = [...recent, { at, terms: terms.slice(0, MAX_TERMS) }].slice(-MAX_ALERTS);
  return [put(AlertsRecord, key, alerts, { expect: unchanged(stored), expiresAt: at + 2 * DAY })];
}
