import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';
import type { Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Approval } from '../questions/approvals.ts';
import { type Offer, OfferId } from '../questions/offer.ts';
import { onOneLine } from '../runs/call-in-words.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import { isCountable, isHandedOver, realCall } from './coverage.ts';
import { NAME_CHARS, toolInWords } from './grant-in-words.ts';
import { argumentsOf, DailyLimit, draftGrants, type Granted, Terms } from './grants.ts';
import { addressingOf } from './recipients.ts';
import { digestOf, ownSchedule, scheduleFacts } from './schedules.ts';
import { waiving } from './waivers.ts';

const DEFAULT_DAILY_LIMIT = 10;

/** The standing permission that the owner gives with an approval: one that it offers, or one of their own making. */
export const Always = z
  .strictObject({
    offer: OfferId.optional().describe("The id of one of the approval's offers"),
    dailyLimit: DailyLimit.optional().describe('With `offer`: the most calls in a day'),
    free: Terms.shape.free.describe('Instead of `offer`: the arguments to leave free. The others are fixed'),
  })
  .refine(
    ({ offer, dailyLimit, free }) => (offer ? free.length === 0 : dailyLimit === undefined),
    'give either offer, with or without dailyLimit, or free',
  );
export type Always = z.infer<typeof Always>;

/** The standing permissions that would have covered a held call, the narrowest first. */
export async function offersFor(call: CheckedCall, needs: Need[], context: ToolContext): Promise<Offer[]> {
  if (!isCountable(call, needs) || isHandedOver(context)) return [];
  const real = realCall(call, needs);
  const offers = await Promise.all([recipientOffer(real.input, context), scheduleOffer(real.tool, context)]);
  return offers.filter((offer) => offer !== undefined);
}

async function recipientOffer(input: unknown, context: ToolContext): Promise<Offer | undefined> {
  const { words, trust, origin } = context;
  const addressing = addressingOf(input);
  if (!addressing) return undefined;

  const recipients = words.list(addressing.recipients);
  const schedule = await scheduleFacts(context, origin.schedule);
  return {
    id: 'recipient',
    label: words.say(schedule ? 'offer.scheduleRecipient' : 'offer.recipient', { recipients }),
    warning: trust === 'untrusted' ? words.say('offer.recipientWarning') : undefined,
  };
}

async function scheduleOffer(tool: string, context: ToolContext): Promise<Offer | undefined> {
  const { words } = context;
  const schedule = await ownSchedule(context);
  if (schedule?.trust !== 'trusted') return undefined;

  const [action, name] = [toolInWords(tool, words), onOneLine(schedule.name, NAME_CHARS)];
  return {
    id: 'schedule',
    label: words.say('offer.schedule', { schedule: name, action, limit: DEFAULT_DAILY_LIMIT }),
    warning: words.say('offer.scheduleWarning'),
    scheduleDigest: digestOf(schedule),
  };
}

/** The writes that give the permissions for the calls of one group. A call without the offer gets none. */
export async function granting(user: UserScope, approvals: Approval[], always: Always): Promise<Write[]> {
  const agent = approvals[0]?.place.agent;
  const waived = approvals.flatMap(
    ({ offers = [] }) => offers.find(({ id }) => id === always.offer)?.rulings ?? [],
  );
  if (agent !== undefined && waived.length > 0) return waiving(agent, waived);

  const wanted = approvals.flatMap((approval) => grantedWith(approval, always) ?? []);
  if (agent === undefined || wanted.length === 0)
    throw new Fault('invalid_request', `always.offer: "${always.offer}" is not among the offers.`);
  return (await draftGrants(user, agent, wanted)).map(({ write }) => write);
}

function grantedWith(
  approval: Approval,
  { offer: id, dailyLimit, free: named }: Always,
): Granted | undefined {
  const { tool, input } = approval.inner ?? approval;
  const offer = approval.offers?.find((one) => one.id === id);
  if (id !== undefined && !offer) return undefined;

  const scope = { tool, scheduleId: approval.origin.schedule ?? null, trust: approval.trust };
  if (offer?.id === 'schedule') {
    const limit = { dailyLimit: dailyLimit ?? DEFAULT_DAILY_LIMIT, scheduleDigest: offer.scheduleDigest };
    return { ...scope, ...limit, fixed: {}, free: [], allFree: true };
  }

  const free = offer ? (addressingOf(input)?.content ?? []) : named;
  const fixed = Object.entries(argumentsOf(input)).filter(([name]) => !free.includes(name));
  return { ...scope, fixed: Object.fromEntries(fixed), free, allFree: false, dailyLimit: dailyLimit ?? null };
}
