import { expect, test } from 'vitest';
import { statusSaid } from '../../../lib/core/questions/chat-decision.ts';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { wordsIn } from '../../../lib/text/words.ts';
import { resultsOf, say } from '../../support/scripts.ts';
import { sendTo, withMail } from './held-mails.ts';

test.each([
  ['en', 'Yes', 'approved'],
  ['en', ' YES! ', 'approved'],
  ['en', 'no.', 'denied'],
  ['zh-Hans', '是。', 'approved'],
  ['zh-Hant', '否！', 'denied'],
  ['zh-Hans', 'yes', 'approved'],
  ['en', '是', undefined],
  ['en', 'Please confirm', undefined],
  ['en', 'yes?', undefined],
  ['en', 'OK', undefined],
  ['en', 'Yes, but only the old ones', undefined],
  ['zh-Hans', '是吗', undefined],
  ['en', '', undefined],
])('in %s, "%s" decides: %s', (language, message, status) => {
  expect(statusSaid(message, wordsIn({ language, timezone: 'UTC' }))).toBe(status);
});

/** At `auto` and in a clean chat, only the owner's ruling holds a mail to Gideon. */
async function withRuling() {
  const world = await withMail();
  await world.alice.write('MEMORY.md', '## Constraints\n- Do not contact Gideon.');
  const attempt = async () => {
    world.model.will({ tools: [sendTo('gideon')] }, say('I have asked.'));
    await world.alice.ask('Write to him');
    await world.idle();
    return (await world.items()).at(-1);
  };
  const remind = async () => {
    const at = new Date(world.clock.now() + MINUTE).toISOString();
    await world.alice.addSchedule({ schedule: { kind: 'at', at }, reminder: 'Going out?' });
    await world.pass(MINUTE);
    return (await world.items()).at(-1);
  };
  return { ...world, attempt, remind };
}

test('a yes decides only as the answer to the question', async () => {
  const { alice, attempt, remind, recipients } = await withRuling();
  const earlier = await remind();

  expect((await attempt()).text).toMatch(/Reply “yes” to go ahead, or “no” to leave it\.$/);
  await alice.ask('yes', { replyTo: earlier.id });
  await attempt();
  await alice.ask('Please confirm');
  await attempt();
  await remind();
  await alice.ask('yes');
  expect(recipients()).toEqual([]);

  const question = await attempt();
  await remind();
  await alice.ask('Yes.', { replyTo: question.id });
  expect(recipients()).toEqual(['gideon']);
  expect(await alice.approvals()).toHaveLength(1);
});

test('a no is final for its turn, and the owner may still change their mind', async () => {
  const { alice, model, attempt, pending } = await withRuling();
  await alice.patch('/v1/me', { language: 'zh-Hant' });
  expect((await attempt()).text).toMatch(/回覆「是」我就去做，回覆「否」就不做。$/);

  model.will({ tools: [sendTo('gideon')] });
  await alice.ask('否');
  expect(resultsOf(model.requests.at(-1)).at(-1).content).toContain('denied this very call');
  expect(await pending()).toEqual([]);

  await attempt();
  expect(await pending()).toHaveLength(1);
});
