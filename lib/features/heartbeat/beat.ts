import { whileFree } from '../../core/accounts/agents.ts';
import { localTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { post, postNotice } from '../../core/outbox/outbox.ts';
import type { EndContext } from '../../core/runs/contexts.ts';
import type { RunKind } from '../../core/runs/kinds.ts';
import { type Notice, type Outcome, OVER_BUDGET } from '../../core/runs/run.ts';
import { callsMade } from '../../core/runs/transcript.ts';
import { put, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { type Words, wordsIn } from '../../text/words.ts';
import { close, openCommitments } from '../commitments/index.ts';
import { itemsTold, messagesSent } from '../inbox/index.ts';
import { statesAfterBeat } from './item-states.ts';
import { callHeartbeat } from './look-record.ts';
import rules from './prompts/beat.md';
import { settleTool } from './settle-tool.ts';
import { signalsOf } from './signals.ts';
import { type Heartbeat, HeartbeatRecord, heartbeatKey, type Reason, readHeartbeat } from './state.ts';
import { tick } from './ticks.ts';

const FAILURES_BEFORE_NOTICE = 3;
const MAX_IN_DOUBT = 200;
const TOOLS = ['read', 'edit', 'memory_search', 'message', 'sessions_spawn', 'settle'];

export const BEAT: RunKind = {
  name: 'beat',
  background: true,
  briefed: false,
  lean: true,
  rules,
  files: (all) => all.filter(({ name }) => name === 'SOUL.md'),
  offers: ({ name }) => TOOLS.includes(name),
  settings: (base) => ({
    ...base,
    model: base.smallModel,
    fallbackModel: undefined,
    effort: base.effort && 'low',
    maxSteps: Math.min(base.maxSteps, 8),
  }),
};

/** Records what a beat did. If the beat failed, its reasons stay due. */
export async function beatEnded(context: EndContext): Promise<Write[]> {
  const { user, agent, runId, journal, outcome } = context;
  const [{ state, stored }, profile] = await Promise.all([readHeartbeat(user, agent), readProfile(user)]);
  if (state.running?.runId !== runId) return [];

  const { timezone } = profile;
  const { reasons } = state.running;
  const idsOf = (wanted: Reason['kind']) => reasons.flatMap(({ kind, id }) => (kind === wanted ? id : []));
  const calls = callsMade(journal, runId);
  const finished = calls.flatMap(({ name, input }) =>
    name === settleTool.name ? settleTool.input.parse(input).id : [],
  );
  const inDoubt = await tickFinished(context, state, finished, timezone);

  const followUps = await followUp(context, idsOf('commitment'), reasons.length === 1);
  const acted = messagesSent(context).length > 0 || calls.some(({ name }) => name === 'sessions_spawn');
  const { failed, stopped, notice } = acted
    ? NO_TROUBLE
    : troubleIn(outcome, state.failures, wordsIn(profile));
  const { date } = localTime(user.clock.now(), timezone);
  const next: Heartbeat = {
    ...state,
    running: null,
    failures: failed ? state.failures + 1 : 0,
    stopped,
    lastBeatEdited: context.changed.length > 0,
    ticksInDoubt: [...state.ticksInDoubt, ...inDoubt].slice(-MAX_IN_DOUBT),
    lastBeat: state.lastBeat && {
      ...state.lastBeat,
      outcome: failed ? 'failed' : acted || followUps.count > 0 ? 'acted' : 'silent',
    },
    followUps: { date, count: (state.followUps.date === date ? state.followUps.count : 0) + followUps.count },
    ...(!failed && {
      items: statesAfterBeat(state, finished, messagesSent(context).length > 0),
      toldOf: [...state.toldOf, ...idsOf('task')],
    }),
  };

  return [
    await whileFree(user, agent),
    put(HeartbeatRecord, heartbeatKey(agent), next, { expect: unchanged(stored) }),
    ...(failed ? [] : idsOf('signal').map((id) => remove(signalsOf(agent) + id))),
    ...followUps.writes,
    ...(notice ? [postNotice(user, { ...context.origin.replyTo, trust: 'trusted' }, notice)] : []),
    callHeartbeat(user, agent),
  ];
}

interface Trouble {
  failed: boolean;
  /** True if no beat can work until the owner does something. */
  stopped: boolean;
  /** The notice for the owner, if it is time to send one. */
  notice?: Notice;
}

const NO_TROUBLE: Trouble = { failed: false, stopped: false };

function troubleIn(outcome: Outcome, earlierFailures: number, words: Words): Trouble {
  if (outcome.status !== 'failed') return NO_TROUBLE;
  const { code, message } = outcome.error;
  // A model that looped until it was stopped has had its turn. One that could not be reached has not.
  if (code === 'too_many_steps' || code === 'too_many_errors') return NO_TROUBLE;
  const stopped = code === 'model_billing' || code === 'api_key_refused';
  const tell = code !== OVER_BUDGET && earlierFailures + 1 === (stopped ? 1 : FAILURES_BEFORE_NOTICE);
  const notice = words.notice(stopped ? 'heartbeat_stopped' : 'heartbeat_failing', { why: message });
  return { failed: true, stopped, notice: tell ? notice : undefined };
}

/** Ticks the one-off boxes that the beat has settled. Returns the ids of those that had not been read. */
async function tickFinished(
  { workspace, changed }: EndContext,
  { running }: Heartbeat,
  finished: string[],
  timezone: string,
): Promise<string[]> {
  const taken = running?.items ?? [];
  const boxes = taken.filter(
    ({ id, ends }) => finished.includes(id) && (ends === 'when_ticked' || ends === 'in_doubt'),
  );
  const ifTicked = (running?.reasons ?? []).map(({ id }) => id);
  if (boxes.length > 0 || changed.length > 0)
    await tick(workspace, { ids: boxes.map(({ id }) => id), ifTicked }, timezone);
  return taken.flatMap(({ id, ends }) => (ends === 'in_doubt' ? id : []));
}

/**
 * Sends the draft of each due follow-up that the model has neither made nor called off. A message counts as a
 * follow-up if it names that follow-up, or if that was the beat's only reason.
 */
async function followUp(
  context: EndContext,
  ids: string[],
  isSoleReason: boolean,
): Promise<{ count: number; writes: Write[] }> {
  const { user, agent, runId, outcome } = context;
  const open = ids.length > 0 && outcome.status !== 'cancelled' ? await openCommitments(user, agent) : [];
  const due = open.filter(({ value }) => ids.includes(value.id) && value.dueAt <= user.clock.now());
  const told = itemsTold(context);
  const writes = due.flatMap((one) => {
    const { id, session, followUp: draft, trust } = one.value;
    const isMade = told.includes(id) || (isSoleReason && told.length > 0);
    return [
      ...close(user, one, 'sent'),
      ...(isMade
        ? []
        : [post(user, { agent, session, kind: 'followup', text: draft, trust, runId, commitmentId: id })]),
    ];
  });
  return { count: due.length, writes };
}
