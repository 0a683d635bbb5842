import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { violationsIn } from './checker.ts';
import { figuresOf } from './figures.ts';
import { FORMS } from './forms.ts';
import { readOutcomes } from './outcome.ts';
import { simulate } from './simulation.ts';
import { TAMPERINGS } from './tampering.ts';

const { SOAK_FORM = 'short', SOAK_SEED = '1', SOAK_SAVE } = process.env;
const [form, seed] = [FORMS[SOAK_FORM], Number(SOAK_SEED)];

/** A soak in which one of these never happened has proved too little. */
const NEEDED =
  `kill modelError failedRead failedWrite lostReceipt lostRing repeatedRing repeatedTimer repeatedRequest
  staleDueRow steered tainted overBudget missed tasks alerts commands changesReported telegram slack feishu
  repeatedDelivery rateLimit serviceDown unsureNotices`.split(/\s+/);

test(`seed ${seed}: ${form.users} users over ${form.days} days`, async () => {
  const { record, clients } = await simulate(form, seed);
  const outcomes = await readOutcomes(record, clients);
  const { user, system } = process.cpuUsage();
  const figures = { seed, ...figuresOf(record, outcomes), cpuSeconds: Math.round((user + system) / 1e6) };
  console.log(JSON.stringify(figures));
  if (SOAK_SAVE) writeFileSync(SOAK_SAVE, JSON.stringify({ record, outcomes }));

  expect(violationsIn(record, outcomes)).toEqual([]);
  expect(NEEDED.filter((what) => !figures[what])).toEqual([]);
  for (const [complaint, tamper] of TAMPERINGS) {
    const copy = structuredClone({
      record: { ...record, diaries: [record.diaries[0]] },
      outcome: outcomes[0],
    });
    tamper(copy.outcome, copy.record);
    expect.soft(violationsIn(copy.record, [copy.outcome]).join('\n')).toMatch(complaint);
  }
});
