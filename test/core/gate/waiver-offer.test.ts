import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { atTheGate, forbidding, HARMLESS } from '../../support/own-words.ts';
import { say } from '../../support/scripts.ts';
import { sendTo, withMail } from '../questions/held-mails.ts';

test('a correction that only names a recipient can be waived from its approval, and a ban cannot', async () => {
  const { alice, model, hold, approve, recipients } = await withMail();
  await alice.write('.memory/feedback.md', '- Keep mails to Tom short\n- Stop writing to Ann\n');
  model.small = atTheGate({
    reading: ({ text }) => (text.includes('Ann') ? forbidding('send', 'Ann') : HARMLESS),
  });
  model.otherwise = say('Sent.');
  await alice.post(`${A}/grants`, {
    tool: 'mail/send_mail',
    fixed: { to: 'tom@example.com' },
    free: ['body'],
  });

  const [tom, ann] = await hold(sendTo('tom'), sendTo('ann'));
  await approve(tom, { always: { offer: 'ruling' } });
  const stillHeld = await hold(sendTo('tom'));

  expect([tom.offers, ann.offers]).toEqual([
    [{ id: 'ruling', label: 'Don’t ask again just because of “Keep mails to Tom short”' }],
    [],
  ]);
  expect([recipients(), stillHeld.map(({ id }) => id)]).toEqual([['tom', 'tom'], [ann.id]]);
  const { rulings } = await alice.get(`${A}/trust`);
  expect(rulings.filter(({ waived }) => waived).map(({ text }) => text)).toEqual(['Keep mails to Tom short']);
});
