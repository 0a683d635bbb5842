import { takesLimit } from '../../core/gate/coverage.ts';
import { toolInWords } from '../../core/gate/grant-in-words.ts';
import { draftGrants, GrantRecord, listGrants } from '../../core/gate/grants.ts';
import { digestOf, isAsGranted } from '../../core/gate/schedules.ts';
import { toolsIn } from '../../core/runs/behaviour.ts';
import type { Need, ToolContext } from '../../core/runs/tool.ts';
import { Fault } from '../../platform/fault.ts';
import { put, unchanged, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';
import type { CronInput } from './cron-input.ts';
import type { Schedule } from './schedule.ts';
import { requireSchedule } from './store.ts';
import { watchOf } from './watch-input.ts';

/** The model's request that a schedule may use one tool without asking. */
type Allow = NonNullable<CronInput['allow']>;

/** A call that asks for a standing permission always waits for the owner, and is refused if it could not be given. */
export async function needToAllow(input: CronInput, { tool }: Allow, context: ToolContext): Promise<Need> {
  const { user, agent, origin, features, kind, words } = context;
  if (kind.background && !context.approved)
    throw new Fault('invalid_request', 'allow: only a chat can ask for this.');

  const before =
    input.action === 'update'
      ? (await requireSchedule(user, origin.replyTo.agent, input.id ?? input.name ?? '')).value
      : undefined;
  const runsModel = before
    ? before.kind === 'message' || input.message
    : input.action === 'add' && input.message;
  if (!runsModel || input.reminder || before?.trust === 'untrusted')
    throw new Fault(
      'invalid_request',
      "allow: it goes with add or update, for a message in the user's words.",
    );

  const added = await Promise.all(features.map((feature) => feature.addedTools?.({ user, agent }) ?? []));
  if (!takesLimit(tool) || ![...toolsIn(features).map(({ name }) => name), ...added.flat()].includes(tool))
    throw new Fault('invalid_request', 'allow.tool: give web_fetch, or a tool that connector_tools found.');

  return {
    capability: 'schedules',
    act: 'instruct',
    // The permission is for the text and the watch that the owner is shown.
    subject:
      before &&
      digestOf({
        ...before,
        text: input.message || before.text,
        watch: input.watch ? watchOf(input.watch) : before.watch,
      }),
    ownerOnly: true,
    whyAsk: words.say('offer.scheduleWarning'),
    whyHeld: 'Only the owner can give a standing permission. Their one approval covers the whole call.',
  };
}

export function allowInWords({ tool, perDay }: Allow, words: Words): string {
  return words.say('offer.withSchedule', { action: toolInWords(tool, words), limit: perDay });
}

/** The writes that give the permission which the owner has approved. */
export async function allowing(schedule: Schedule, allow: Allow, context: ToolContext): Promise<Write[]> {
  if (!context.approved) throw new Fault('invalid_request', 'allow: only the owner can give this.');
  const made = await draftGrants(context.user, schedule.agent, [
    {
      ...{ tool: allow.tool, fixed: {}, free: [], allFree: true, dailyLimit: allow.perDay },
      ...{ scheduleId: schedule.id, scheduleDigest: digestOf(schedule), trust: 'trusted' },
    },
  ]);
  return made.map(({ write }) => write);
}

/** When the owner rewrites a schedule themselves, its permissions go on under the new text or watch. */
export async function keepingGrants(user: UserScope, before: Schedule, after: Schedule): Promise<Write[]> {
  const grants = digestOf(before) === digestOf(after) ? [] : await listGrants(user, before.agent);
  return grants
    .filter(({ value }) => isAsGranted(value, before))
    .map((stored) => {
      const grant = { ...stored.value, scheduleDigest: digestOf(after) };
      return put(GrantRecord, stored.key, grant, { expect: unchanged(stored) });
    });
}
