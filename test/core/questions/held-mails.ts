import { connectMail, mail, startOutside } from '../../support/outside.ts';
import { say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

export const sendTo = (name) => mail('send_mail', { to: `${name}@example.com`, body: 'Lunch is at one.' });

/** A world with a mail service, in which reading the mail taints a run. */
export async function withMail(options = {}) {
  const outside = Object.assign(await startOutside(), { mail: 'The canteen has moved to pier four.' });
  const world = await newWorld({ ...options, env: outside.env });
  const { alice, model, idle } = world;
  await connectMail(alice, outside, 'auto');

  /** The pending approvals, oldest first. */
  const pending = async () => (await alice.get('/v1/approvals?status=pending&limit=100')).items.reverse();
  const decide = async (path, decision, more) => {
    const answer = await alice.post(`/v1/approvals/${path}`, { decision, ...more });
    await world.idle();
    return answer;
  };
  return Object.assign(world, {
    outside,
    pending,
    recipients: () => outside.sent().map(({ to }) => to.split('@')[0]),
    approve: ({ id }, more) => decide(id, 'approve', more),
    deny: ({ id }) => decide(id, 'deny'),
    approveGroup: ({ groupId }) => decide(`groups/${groupId}`, 'approve'),
    items: async () => (await alice.get('/v1/inbox?order=asc')).items,

    /** A chat turn that reads the mail, and then has these calls held. */
    async hold(...tools) {
      model.will({ tools: [mail('read_mail')] }, { tools }, say('I have asked you.'));
      await alice.ask('Tell the team about lunch');
      await idle();
      return pending();
    },
  });
}
