import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored, type Write } from '../../platform/record-type.ts';
import { MAX_TRANSACTION_WRITES } from '../../platform/table.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { oneLine, sessionSource } from '../../text/note-lines.ts';
import { sectionOf, withSection } from '../../text/sections.ts';
import { keyTermsOf } from '../../text/terms.ts';
import { findAgent, isHeld } from '../accounts/agents.ts';
import { describeTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { type Message, wordsOf } from '../messages/message.ts';
import { BLANK_HANDOFF, HANDOFF } from '../workspace/memory-files.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { revise, unlessUnwritable } from '../workspace/revise.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { EndContext } from './contexts.ts';
import { HistoryRecord } from './history.ts';
import type { Utterance } from './journal.ts';
import { keys } from './keys.ts';
import { notes } from './notes.ts';

export const REQUESTS = 'Last requests';
export const MAX_REQUESTS = 20;
const REQUESTS_CHARS = 5000;
const REQUEST_CHARS = 1000;

/** A request waits this long for a handoff that cannot be written. */
const KEPT_MS = 30 * DAY;

const Pending = z.object({
  session: z.string(),
  status: z.string(),
  messages: z.array(z.object({ position: z.number(), id: z.string() })),
});

/** Points to a turn's messages until the handoff has them. The words stay in the history, where a forget finds them. */
export const PendingRequestRecord = recordType('pending-request', Pending, BOOKKEEPING);

const pendingOf = (agent: string) => `${ownedBy(agent)}pending-request/`;

export interface Request extends Message {
  createdAt: number;
  session: string;
  /** How the request's turn ended, if that is known. */
  status?: string;
}

/** Notes a turn's requests for the handoff. They take one write, as the transaction that ends a turn may be nearly full. */
export function putPendingRequests({ user, agent, session, messages, outcome }: EndContext): Write[] {
  const now = user.clock.now();
  const pending = {
    session,
    status: outcome.status,
    messages: messages.map(({ id, position }) => ({ id, position })),
  };
  return [
    put(PendingRequestRecord, pendingOf(agent) + timeOrderedId(now), pending, { expiresAt: now + KEPT_MS }),
  ];
}

/**
 * Writes the pending requests to the handoff. Whatever shows the file to a model or a client calls this first, so each
 * sees a real version, which it can replace. It does nothing if `path` names another file.
 */
export async function catchUpHandoff(workspace: Workspace, path = HANDOFF): Promise<void> {
  if (path.toLowerCase() !== HANDOFF || (await pendingIn(workspace, 1)).length === 0) return;
  await unlessUnwritable(workspace, () => reviseHandoff(workspace, 'system', (text) => text));
}

/** Changes the handoff, and adds the pending requests in the same version. While the agent is held, they wait. */
export async function reviseHandoff(
  workspace: Workspace,
  author: string,
  change: (text: string) => string,
): Promise<void> {
  const { user, agent } = workspace;
  let taken: Stored<z.infer<typeof Pending>>[] = [];
  do {
    // These reads follow that of the file, so of two writers, the later one knows all that the earlier one did.
    await revise(workspace, HANDOFF, { author }, async (text) => {
      const [pending, { timezone }] = await Promise.all([pendingIn(workspace), readProfile(user)]);
      const requests = await Promise.all(pending.map(({ value }) => requestsOf(workspace, value)));
      const record = await findAgent(user, agent);
      taken = record && !isHeld(record.value) ? pending : [];
      return withRequests(change(text), taken.length > 0 ? requests.flat() : [], timezone);
    });
    if (taken.length > 0) await user.records.commit(taken.map(({ key }) => remove(key)));
  } while (taken.length === MAX_TRANSACTION_WRITES);
}

function pendingIn({ user, agent }: Workspace, limit = MAX_TRANSACTION_WRITES) {
  return user.records.list(PendingRequestRecord, { prefix: pendingOf(agent), limit });
}

async function requestsOf(
  { user, agent }: Workspace,
  { session, status, messages }: z.infer<typeof Pending>,
): Promise<Request[]> {
  const found = messages.map(async ({ position, id }) => {
    const stored = await user.records.get(HistoryRecord, keys.message({ agent, session }, position, 'user'));
    // The session may have been forgotten, and begun again.
    return stored?.value.id === id ? [{ ...stored.value, session, status }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Adds requests to the handoff's text in the user's own words. Adding the same ones again changes nothing. */
export function withRequests(text: string, requests: Request[], timezone: string): string {
  const added = requests.flatMap((one) => {
    // The lines are written with no label, so they may hold only the owner's own words.
    const words = one.trust === 'trusted' ? withoutCredentials(wordsOf(one)) : notes.forwardedPointer;
    // "Thanks" and "ok" would push out what matters.
    if (keyTermsOf(words.slice(0, REQUEST_CHARS)).size === 0) return [];
    const ending = one.status && one.status !== 'succeeded' ? ` [not answered: ${one.status}]` : '';
    return `- ${describeTime(one.createdAt, timezone)}: ${oneLine(words, REQUEST_CHARS)}${ending} (${sessionSource(one.session)})`;
  });
  if (added.length === 0) return text;

  const earlier = sectionOf(text, REQUESTS).filter((line) => !added.includes(line));
  const lines = [...new Set([...earlier, ...added])].slice(-MAX_REQUESTS);
  while (lines.join('').length > REQUESTS_CHARS) lines.shift();
  return withSection(text || BLANK_HANDOFF, REQUESTS, lines);
}

/** Leaves out the requests that an epoch carries word for word. The latest stays, to say when that was. */
export function withoutCarried<T extends { text: string }>(lines: T[], carried: Utterance[]): T[] {
  const said = carried
    .filter(({ role }) => role === 'user')
    .map(({ text }) => `: ${oneLine(text, REQUEST_CHARS)} (${sessionSource('')}`);
  const repeats = new Set(
    lines.filter(({ text }) => said.some((words) => text.includes(words))).slice(0, -1),
  );
  return lines.filter((line) => !repeats.has(line));
}
