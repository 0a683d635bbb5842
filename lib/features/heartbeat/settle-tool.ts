import { z } from 'zod';
import { parseTime, readTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import { defineTool, refusal } from '../../core/runs/tool.ts';
import { findCommitment, requireCommitment, resolve } from '../commitments/index.ts';
import { openChecklist } from './checklist.ts';
import { readHeartbeat } from './state.ts';

const SNOOZE_TIME = '09:00';
const SUBJECT_CHARS = 300;

const Input = z.object({
  id: z.string(),
  snoozeUntil: z.string().optional().describe('YYYY-MM-DDTHH:MM, in local time'),
});

export const settleTool = defineTool({
  name: 'settle',
  description:
    'Close a follow-up that is done or unwanted, or snooze it. In a heartbeat, also ticks off a finished one-off item.',
  input: Input,
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  async inWords({ id, snoozeUntil = '' }, { user, origin, workspace, words }) {
    const commitment = (await findCommitment(user, origin.replyTo.agent, id))?.value;
    if (!commitment) {
      const item = (await openChecklist(workspace)).items.find((one) => one.id === id);
      const subject = item && onOneLine(item.text, SUBJECT_CHARS);
      return {
        text: subject ? words.say('heartbeat.call_tick', { subject }) : words.say('heartbeat.call_unknown'),
      };
    }
    const subject = onOneLine(commitment.text, SUBJECT_CHARS);
    const until = parseTime(snoozeUntil, (await readProfile(user)).timezone, SNOOZE_TIME);
    const text =
      until === undefined
        ? words.say('heartbeat.call_settle', { subject })
        : words.say('heartbeat.call_snooze', { subject, at: new Date(until) });
    return { text, trust: commitment.trust };
  },
  async run({ id, snoozeUntil }, { user, origin, runId }) {
    const { agent } = origin.replyTo;
    const [{ state }, { timezone }] = await Promise.all([readHeartbeat(user, agent), readProfile(user)]);
    if (Object.hasOwn(state.items, id)) {
      const isDue =
        state.running?.runId === runId && state.running.reasons.some((reason) => reason.id === id);
      return isDue && !snoozeUntil
        ? { content: 'Noted.' }
        : refusal('Only an item that is due in this heartbeat can be ticked off, and none can be snoozed.');
    }

    const how = snoozeUntil
      ? { status: 'snoozed' as const, until: readTime('snoozeUntil', snoozeUntil, timezone, SNOOZE_TIME) }
      : { status: 'settled' as const };
    const { writes } = await resolve(user, await requireCommitment(user, agent, id), how);
    return { content: `It is ${how.status}.`, writes };
  },
});
