// npm run bench:cost
import { execFileSync } from 'node:child_process';
import { METRICS } from '../lib/platform/aws/metrics.ts';
import { FREE_USERS, MONTHLY_PRICES, USAGE_PRICES } from './aws-prices.ts';
import { modelCostOfADay } from './bill/typical.ts';

type Counts = Record<keyof typeof USAGE_PRICES | 'tableBytes' | 'bucketBytes' | 'metrics', number>;

interface Counted extends Record<'sweep' | 'firstWeek' | 'idleMonth' | 'talk' | 'typicalDay', Counts> {
  /** In `talk`, and twice over in `typicalDay`. */
  turns: number;
  fixed: Record<string, number>;
  waitingGb: { x86: number; arm: number };
  speed: { series: string[]; ms: [number, number]; apiLoadMs: number };
}

const MODEL_SECONDS = 10;
/** The busiest second, against the day's mean. */
const PEAK = 3;
const DAYS = 30;
const SWEEPS_A_MONTH = DAYS * 24 * 60;

const counted: Counted = JSON.parse(
  execFileSync('node_modules/.bin/tsx', ['test/rehearsal/count.ts'], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  }),
);
const { turns, sweep, firstWeek, idleMonth, talk, typicalDay, fixed, waitingGb, speed } = counted;

const priced = (prices: Record<string, number>, counts: Record<string, number>) =>
  Object.entries(prices).reduce((sum, [name, price]) => sum + price * (counts[name] ?? 0), 0);
const used = (counts: Counts) => priced(USAGE_PRICES, counts);
const kept = ({ tableBytes, bucketBytes }: Counts) => priced(MONTHLY_PRICES, { tableBytes, bucketBytes });
const dollars = (usd: number) => `$${usd >= 1 ? usd.toFixed(2) : usd.toPrecision(2)}`;

const waiting =
  MODEL_SECONDS * priced(USAGE_PRICES, { x86GbSeconds: waitingGb.x86, armGbSeconds: waitingGb.arm });
// A year's data is kept.
const typicalUser = DAYS * (used(typicalDay) + 2 * turns * waiting) + 365 * kept(typicalDay);
const typicalModel = DAYS * (await modelCostOfADay());
const tenant = (metrics: number) =>
  SWEEPS_A_MONTH * (used(sweep) + USAGE_PRICES.timers) + priced(MONTHLY_PRICES, { ...fixed, metrics });
const tenantOf = (users: number) =>
  tenant(Object.keys(METRICS).length) +
  users * typicalUser +
  Math.max(0, users - FREE_USERS) * MONTHLY_PRICES.activeUsers;

console.table(
  Object.fromEntries(
    Object.entries({
      'empty sweep': sweep,
      [`${turns} turns`]: talk,
      'typical day': typicalDay,
      'idle month': idleMonth,
    }).map(([name, counts]) => [
      name,
      Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, Number(count.toFixed(3))])),
    ]),
  ),
);
console.table({
  'A turn, with its stream, indexing and flush': dollars(used(talk) / turns),
  [`And ${MODEL_SECONDS} s of waiting for the model`]: dollars(waiting),
  'An idle user, a month': dollars(used(idleMonth) + kept(firstWeek)),
  'A typical user, a month': dollars(typicalUser),
  'And their model': dollars(typicalModel),
  'An idle tenant, a month': dollars(tenant(sweep.metrics)),
  ...Object.fromEntries(
    [1, 1000, 100_000].flatMap((users) => [
      [`A tenant of ${users}, a month`, dollars(tenantOf(users))],
      [`A tenant of ${users}, with the model`, dollars(tenantOf(users) + users * typicalModel)],
    ]),
  ),
});

const atPeak = (aDay: number) => (PEAK * aDay) / 86_400;
const quotas = {
  'Lambda: 1,000 concurrent executions': 1000 / atPeak(2 * turns * 2 * MODEL_SECONDS),
  'SQS event source: 1,250 concurrent turns': 1250 / atPeak(2 * turns * MODEL_SECONDS),
  "The stage's throttle: 500 requests a second": 500 / atPeak(typicalDay.apiRequests),
  'DynamoDB: 40,000 write units a second': 40_000 / atPeak(typicalDay.writeUnits),
};
console.log('Typical users at which each quota binds:');
console.table(
  Object.fromEntries(
    Object.entries(quotas)
      .sort(([, a], [, b]) => a - b)
      .map(([name, users]) => [name, Math.round(users)]),
  ),
);

console.log(
  `Round trips in series before the model is asked: ${speed.series.length} (${speed.series.join(', ')})`,
);
console.log(
  `That took ${speed.ms[0].toFixed(0)} ms, and ${speed.ms[1].toFixed(0)} ms with 10 ms added to each request.`,
);
console.log(`The api bundle loaded in ${speed.apiLoadMs.toFixed(0)} ms.`);
