import pMap from 'p-map';
import { shortened } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import { localTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { type Approval, openApprovals } from '../questions/approvals.ts';
import { onOneLine } from '../runs/call-in-words.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import { Workspace } from '../workspace/workspace.ts';
import { actionsOf } from './actions.ts';
import { forbids, type Matcher, matcherFor, mentions, names } from './bearing.ts';
import { dropStaleReadings, type ReadRuling, withNewReadings, withStoredReadings } from './readings.ts';
import type { Why } from './reasons.ts';
import { repealedBy } from './repeals.ts';
import { isWithin } from './ruling-times.ts';
import { holdsRulings, type Ruling, readRulings } from './rulings.ts';
import { withoutWaived } from './waivers.ts';

const MAX_SHOWN = 5;
const RULING_CHARS = 400;

const HELD = 'Held: this call was not made, because these may bear on it.';

const FOR_MODEL = {
  bears: 'This is on file:',
  unread: 'It could not be checked against these, which are on file:',
  repealed: 'It would change or take away:',
};

/** `ask` waits for the owner. `show` is for the model to read, and lets the same call through after that. */
export type Precedent = { kind: 'ask'; why: Why } | { kind: 'show'; text: string };

/** Before the agent deletes, sends or changes its own instructions, code looks up what the owner has ruled. */
export async function precedentFor(
  call: CheckedCall,
  needs: Need[],
  context: ToolContext,
): Promise<Precedent | undefined> {
  const wayRound = await wayRoundIn(needs, context);
  const actions = actionsOf(call, needs);
  if (wayRound || actions.length === 0) return wayRound;

  const onFile = await pMap(new Set([context.agent, ...context.origin.agents]), async (agent) => ({
    agent,
    rulings: await withoutWaived(context.user, agent, await readRulings(new Workspace(context.user, agent))),
  }));
  const all = onFile.flatMap(({ rulings }) => rulings);
  if (all.length === 0) return undefined;

  const matchers = actions.map(matcherFor);
  const atStake = matchers.filter(({ action }) => !action.kinds.includes('change'));
  const held = atStake.length > 0 ? await heldBy(onFile, atStake, context) : undefined;
  if (held) return held;

  const relevant = all.filter((ruling) => matchers.some((matcher) => mentions(ruling, matcher)));
  const text = `${HELD}\n${cite(relevant)}\nIf it is still right for ${actions[0]?.targets[0] ?? call.tool.name}, make the call again.`;
  return relevant.length === 0 || hasRead(context, text) ? undefined : { kind: 'show', text };
}

/** The ways round a ruling would be to remove it, or to overwrite the file instead of deleting it. */
async function wayRoundIn(needs: Need[], context: ToolContext): Promise<Precedent | undefined> {
  const changes = needs.flatMap(({ change, act }) => (change && act !== 'retire' ? change : []));
  const repealed = await pMap(changes, (change) => repealedBy(change, context), { concurrency: 1 });
  if (repealed.flat().length > 0) return asking('repealed', repealed.flat(), context.words);

  const replaced = changes.flatMap(({ path, before }) => (before === undefined ? [] : path));
  const earlier = replaced.length > 0 ? await pendingOn(replaced, context) : undefined;
  const model = 'A ruling that is on file holds the deletion of this file, and so any change to it.';
  return earlier && { kind: 'ask', why: { owner: earlier.reason, model } };
}

/**
 * The small model can only add to what is held. A ruling that names the target holds the call whatever its reading,
 * and one that has no reading holds every call.
 */
async function heldBy(
  onFile: { agent: string; rulings: Ruling[] }[],
  matchers: Matcher[],
  context: ToolContext,
): Promise<Precedent | undefined> {
  const { words } = context;
  const all = onFile.flatMap(({ rulings }) => rulings);
  const naming = all.filter((ruling) => matchers.some((matcher) => names(ruling, matcher)));
  if (naming.length > 0) return asking('bears', naming, words);

  const read = (await pMap(onFile, ({ agent, rulings }) => withReadings(agent, rulings, context))).flat();
  const forbidding = read.filter((ruling) => matchers.some((matcher) => forbids(ruling, matcher)));
  const inForce = await inForceNow(forbidding, context);
  if (inForce.length > 0) return asking('bears', inForce, words);
  const unread = read.filter(({ reading }) => !reading);
  return unread.length > 0 ? asking('unread', unread, words) : undefined;
}

async function inForceNow(rulings: ReadRuling[], { user }: ToolContext): Promise<ReadRuling[]> {
  if (!rulings.some(({ reading }) => reading?.times.length)) return rulings;
  const now = localTime(user.clock.now(), (await readProfile(user)).timezone);
  return rulings.filter(({ reading }) => isWithin(reading?.times ?? [], now));
}

async function withReadings(agent: string, rulings: Ruling[], context: ToolContext): Promise<ReadRuling[]> {
  const stored = await withStoredReadings(context.user, agent, rulings);
  if (stored.every(({ reading }) => reading)) return stored;
  await dropStaleReadings(context.user, agent, rulings);
  return withNewReadings(context, agent, stored);
}

async function pendingOn(
  paths: string[],
  { user, agent, origin }: ToolContext,
): Promise<Approval | undefined> {
  const open = (await openApprovals(user, origin.replyTo.agent)).map(({ value }) => value);
  return open.find(
    ({ status, tool, path = '', place, byChat }) =>
      status === 'pending' &&
      byChat &&
      tool === 'delete' &&
      paths.includes(path) &&
      place.agent === agent &&
      !holdsRulings(path),
  );
}

function asking(cause: keyof typeof FOR_MODEL, rulings: Ruling[], words: Words): Precedent {
  const quoted = rulings.slice(0, MAX_SHOWN).map(({ text, heading }) =>
    words.say(heading === '' ? 'ruling.quoted' : 'ruling.under', {
      text: onOneLine(text, RULING_CHARS),
      heading: onOneLine(heading, RULING_CHARS),
    }),
  );
  const count = rulings.length - quoted.length;
  const lines = count > 0 ? [...quoted, words.say('ruling.more', { count })] : quoted;
  const owner = words.say(`ruling.${cause}`, { rulings: lines.join('\n') });
  return { kind: 'ask', why: { owner, model: `${FOR_MODEL[cause]}\n${cite(rulings)}` } };
}

function cite(rulings: Ruling[]): string {
  return rulings
    .slice(0, MAX_SHOWN)
    .map(
      ({ path, text, heading }) =>
        `- ${shortened(heading ? `${heading}: ${text}` : text, RULING_CHARS)} (${path})`,
    )
    .join('\n');
}

/**
 * Whether the model saw this warning before its latest reply. Calls that were made beside the held one were composed
 * without its result.
 */
function hasRead({ journal }: ToolContext, warning: string): boolean {
  const earlier = journal.slice(
    0,
    journal.findLastIndex(({ kind }) => kind === 'reply'),
  );
  return earlier.some((entry) => entry.kind === 'result' && entry.content.includes(warning));
}
