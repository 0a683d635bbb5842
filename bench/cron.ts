import { readFileSync } from 'node:fs';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../lib/platform/fault.ts';
import { compareOverAYear } from '../test/support/cron-oracle.ts';

/** For an entry with no zone of its own. It has daylight saving. */
const USER_ZONE = 'Europe/Berlin';

const { values } = parseArgs({ options: { data: { type: 'string' } } });
if (!values.data) throw new Error('Give --data FILE, a JSON list of {expr, tz}.');
const entries = z
  .array(z.object({ expr: z.string(), tz: z.string().nullable() }))
  .parse(JSON.parse(readFileSync(values.data, 'utf8')));

const counts = { agree: 0, differ: 0, refused: 0, instants: 0 };
for (const { expr, tz } of entries) {
  try {
    const { ours, theirs } = compareOverAYear(expr, tz ?? USER_ZONE);
    const same = isDeepStrictEqual(ours, theirs);
    counts[same ? 'agree' : 'differ']++;
    counts.instants += ours.length;
    if (!same) console.log(`Differs: ${expr} in ${tz}`);
  } catch (error) {
    counts.refused++;
    console.log(`Refused: ${messageOf(error)}`);
  }
}
console.table(counts);
process.exitCode = Number(counts.differ > 0);
