import { z } from 'zod';
import { findAgent, isHeld } from '../accounts/agents.ts';
import { localTime } from '../accounts/local-time.ts';
import { readProfile } from '../accounts/profile.ts';
import { MINUTE } from '../platform/clock.ts';
import { Fault } from '../platform/fault.ts';
import {
  check,
  put,
  recordType,
  remove,
  type Stored,
  unchanged,
  type Write,
} from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { saidBetween } from '../runs/epochs.ts';
import { defineJob } from '../runs/job.ts';
import type { SessionRef } from '../runs/keys.ts';
import type { Said } from '../runs/sessions.ts';
import { askSmallModel, type Caller } from '../runs/small-model.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { shortened } from '../workspace/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Fact, fileFacts, grounded, NotedFact, unlessUnwritable } from './facts.ts';
import { readStanding, Standing, writeStanding } from './handoff.ts';
import instructions from './prompts/flush.md';
import { switchesOf } from './switches.ts';
import { keyTermsOf } from './terms.ts';

const IDLE_MS = 10 * MINUTE;

/** After these, the user's own words are noted instead. */
const RETRY_DELAYS_MS = [5 * MINUTE, 30 * MINUTE];

const BATCH_EXCHANGES = 100;
const MAX_BATCH_CHARS = 100_000;

const FlushRecord = recordType(
  'flush',
  z.object({ agent: z.string(), session: z.string(), through: z.number(), failures: z.number() }),
);

const Drawn = z.object({
  through: z.number(),
  date: z.string(),
  facts: z.array(NotedFact),
  standing: Standing.nullable(),
});
type Drawn = z.infer<typeof Drawn>;

/** How far a session is flushed. The model's answer is stored before it is filed, so a crash cannot file two wordings. */
export const FlushedRecord = recordType(
  'flushed',
  z.object({ through: z.number(), drawn: Drawn.nullable() }),
);

export const flushKey = ({ agent, session }: SessionRef) => `${ownedBy(agent)}flush/${session}`;
export const flushedKey = ({ agent, session }: SessionRef) => `${ownedBy(agent)}flushed/${session}`;

export function flushWhenIdle(user: UserScope, { agent, session }: SessionRef, through: number): Write {
  return put(
    FlushRecord,
    flushKey({ agent, session }),
    { agent, session, through, failures: 0 },
    { dueAt: user.clock.now() + IDLE_MS },
  );
}

/** Passes over messages, so that switching the flush on again does not reach back to them. */
export function skipFlush(ref: SessionRef, through: number): Write {
  return put(FlushedRecord, flushedKey(ref), { through, drawn: null });
}

export async function flushNow(user: UserScope, ref: SessionRef): Promise<Write[]> {
  const waiting = await user.records.get(FlushRecord, flushKey(ref));
  return waiting ? [put(FlushRecord, waiting.key, waiting.value, { dueAt: user.clock.now() })] : [];
}

export const flushJob = defineJob(FlushRecord, async (context, job) => {
  const { user, record } = context;
  const { session, through, failures } = job.value;
  const delay = RETRY_DELAYS_MS[failures];
  const outcome = switchesOf(record.value).flush
    ? await flush({ ...context, session }, through, delay === undefined)
    : 'done';
  if (outcome === 'more') return 'more';
  if (context.signal.aborted) return undefined;
  const retry = { expect: unchanged(job), dueAt: user.clock.now() + (delay ?? 0) };
  await user.records.commit([
    outcome === 'done'
      ? remove(job.key, unchanged(job))
      : put(FlushRecord, job.key, { ...job.value, failures: failures + 1 }, retry),
  ]);
  return undefined;
});

type Flusher = Caller & SessionRef & { workspace: Workspace };

/** Turns the next batch of a session's history into notes. As a `lastResort`, it does so even if the model fails. */
export async function flush(
  context: Flusher,
  through: number,
  lastResort: boolean,
): Promise<'done' | 'more' | 'failed'> {
  const { user, agent, session, workspace, settings } = context;
  const key = flushedKey(context);
  const [record, stored] = await Promise.all([findAgent(user, agent), user.records.get(FlushedRecord, key)]);
  const before = stored?.value ?? { through: 0, drawn: null };
  if (!record || (before.through >= through && !before.drawn)) return 'done';
  const drawn = before.drawn ?? (await draw(context, before.through, through, lastResort));
  if (!drawn) return 'failed';

  const save = (value: typeof before, over: Pick<Stored<unknown>, 'version'> | undefined) =>
    user.records.commit([
      put(FlushedRecord, key, value, { expect: unchanged(over) }),
      check(record.key, unchanged(record)),
    ]);
  const saved = await save({ ...before, drawn }, stored);
  if (!saved.ok) return 'more';
  const assertFree = async () => {
    const now = (await findAgent(user, agent))?.value;
    if (!now || isHeld(now) || now.generation !== record.value.generation)
      throw new Fault('forgetting', 'A forget has begun.');
  };
  const on = switchesOf(record.value);
  await fileFacts(workspace, settings, { ...drawn, session, typed: on.typed, assertFree });
  await assertFree();
  const { standing } = drawn;
  if (on.handoff && standing) await unlessUnwritable(workspace, () => writeStanding(workspace, standing));
  const filed = await save({ through: drawn.through, drawn: null }, saved);
  return filed.ok && drawn.through >= through ? 'done' : 'more';
}

async function draw(
  context: Flusher,
  after: number,
  through: number,
  lastResort: boolean,
): Promise<Drawn | undefined> {
  const { user, workspace, settings } = context;
  const last = Math.min(through, after + BATCH_EXCHANGES);
  const [{ timezone }, all] = await Promise.all([
    readProfile(user),
    saidBetween(user, context, after + 1, last + 1),
  ]);
  const maxChars = Math.min(MAX_BATCH_CHARS, settings.contextTokens);
  const dateOf = ({ createdAt }: Said) => localTime(createdAt, timezone).date;
  const date = all[0] ? dateOf(all[0]) : '';

  // A batch is whole exchanges of one local day.
  let chars = 0;
  const next = all.find((one) => {
    chars += Math.min(one.text.length, maxChars / 2);
    return one.role === 'user' && one !== all[0] && (chars > maxChars || dateOf(one) !== date);
  });
  const batch = { through: next ? next.position - 1 : last, date };
  const said = all.filter(
    ({ position, trust, withdrawn }) => position <= batch.through && trust === 'trusted' && !withdrawn,
  );
  const asked = said.filter(({ role, text }) => role === 'user' && keyTermsOf(text).size > 0);
  if (asked.length === 0) return { ...batch, facts: [], standing: null };

  const talk = said.map(
    ({ role, text }) => `${role === 'user' ? 'User' : 'Agent'}: ${shortened(text, maxChars / 2)}`,
  );
  const day = `${localTime(asked[0]?.createdAt ?? 0, timezone).weekday} ${date}`;
  const answer = await askSmallModel(context, {
    purpose: 'flush',
    instructions,
    input: `<handoff>\n${await readStanding(workspace)}\n</handoff>\n\n<conversation day="${day}">\n${talk.join('\n\n')}\n</conversation>`,
    answer: z.object({ facts: z.array(Fact), handoff: Standing }),
  });
  if (answer.ok)
    return { ...batch, facts: grounded(answer.value.facts, said), standing: answer.value.handoff };
  if (!lastResort || answer.reason === 'aborted') return undefined;
  return {
    ...batch,
    facts: asked.map(({ text }) => ({ kind: 'said', subject: '', text: shortened(text, 500) })),
    standing: null,
  };
}
