import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Outcome } from './run.ts';

const Trouble = z.object({ code: z.string(), at: z.number() });
export const TroubleRecord = recordType('model-trouble', Trouble, BOOKKEEPING);
const KEY = 'model-trouble';

/** An older failure says nothing of the service as it is now. */
const FRESH_MS = DAY;

/** Failures of the service or the account, as against those of one request. */
const CODES = [
  'api_key_refused',
  'model_billing',
  'model_not_found',
  'model_unavailable',
  'model_rate_limited',
];

/** The model's health is known from the runs that were made anyway, so knowing it costs nothing. */
export async function readModelTrouble(user: UserScope): Promise<z.infer<typeof Trouble> | undefined> {
  const trouble = (await user.records.get(TroubleRecord, KEY))?.value;
  return trouble && user.clock.now() - trouble.at < FRESH_MS ? trouble : undefined;
}

/** Returns no writes unless the run's outcome says something new about the model. */
export async function noteModelHealth(user: UserScope, outcome: Outcome): Promise<Write[]> {
  if (outcome.status === 'failed' && CODES.includes(outcome.error.code))
    return [put(TroubleRecord, KEY, { code: outcome.error.code, at: user.clock.now() })];
  return outcome.status === 'succeeded' && (await user.records.get(TroubleRecord, KEY)) ? [remove(KEY)] : [];
}
