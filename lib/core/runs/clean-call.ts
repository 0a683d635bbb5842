import { SECOND, withDeadline } from '../../platform/clock.ts';
import type { Write } from '../../platform/record-type.ts';
import type { CleanCallMade, Turn } from './head.ts';
import { ownersWords } from './owners-words.ts';
import type { CheckedCall, CleanTarget, Effect, GateDecision, ToolContext, ToolResult } from './tool.ts';

const MAX_CALLS_IN_A_TURN = 6;
/** More than this is taken to hold pasted text, so the owner is asked. */
const MAX_WORDS_CHARS = 2000;
/** The owner is waiting for the reply meanwhile. */
const MAX_CALL_MS = 30 * SECOND;

const ONLY_OWN_WORDS =
  'This conversation holds text from outside, so what the user said was saved in place of your text.';
const NOTHING_ELSE = 'Nothing else that you wrote was saved. Anything more belongs in a note under memory/.';
const REST_WILL_ASK = 'If more must change, make the call again for that part, and the user will be asked.';
const SAVED_ALREADY = `What the user said in this turn is saved already. ${NOTHING_ELSE}`;

/** A call that has been before the gate, and has had no effect yet. */
export interface Prepared {
  decision: GateDecision;
  prepared: ToolResult | Effect;
  gateWrites: Write[];
  /** The call in one line for the owner. */
  line?: string;
}

type Prepare = (call: CheckedCall, context: ToolContext) => Promise<Prepared>;

/**
 * Prepares a call. If taint alone would hold it, and it is for a target that the tool lists, the change is made from
 * the owner's own words instead. Of the tainted call, only the choice of target has any effect.
 */
export async function withCleanCall(
  call: CheckedCall,
  context: ToolContext,
  turn: Turn,
  prepare: Prepare,
): Promise<Prepared> {
  const given = await prepare(call, context);
  const { decision, prepared } = given;
  const forTaint = !decision.allow && decision.onlyForTaint === true;
  // A call that follows a clean call may fail or be held because the file is not as the model thinks it wrote it.
  const isStopped = !('perform' in prepared) && prepared.isError === true;
  const made = turn.cleanCalls ?? [];
  if (!call.tool.cleanTarget || !(forTaint || (isStopped && made.length > 0))) return given;

  const words = ownersWords(context, turn);
  const target = words.length > 0 ? await call.tool.cleanTarget(call.input, context) : undefined;
  if (!target) return given;
  const earlier = made.findLast((one) => one.target === target.name && one.messages === words.length);
  if (earlier?.outcome === 'saved') return { decision, prepared: { content: SAVED_ALREADY }, gateWrites: [] };

  const text = words.join('\n\n');
  const isSpent = earlier?.outcome === 'ask' || made.length >= MAX_CALLS_IN_A_TURN;
  if (!forTaint || isSpent || text.length > MAX_WORDS_CHARS) return given;

  const noting = (outcome: CleanCallMade['outcome'], result: ToolResult): ToolResult => ({
    ...result,
    cleanCalls: [...made, { target: target.name, messages: words.length, outcome }],
  });
  const clean = await prepareClean(call, { target, text }, context, prepare);
  if (!clean) return mapResult(given, (result) => noting('ask', result));
  return mapResult(clean, (result) =>
    result.isError
      ? noting('failed', result)
      : noting(clean.isWhole ? 'saved' : 'ask', withOwnWordsNote(result, clean.isWhole)),
  );
}

/** Gives nothing if the owner must be asked after all. The change passes the gate as one from a clean context would. */
async function prepareClean(
  tainted: CheckedCall,
  { target, text }: { target: CleanTarget; text: string },
  context: ToolContext,
  prepare: Prepare,
): Promise<(Prepared & { isWhole: boolean }) | undefined> {
  const draft = await withDeadline(context.signal, MAX_CALL_MS, (signal) =>
    target.draft(text, { ...context, signal }),
  );
  if (!draft) return undefined;

  const { tool } = tainted;
  const { input, needs, run, isWhole } = draft;
  const call = { tool: { ...tool, run: (_: unknown, clean: ToolContext) => run(clean) }, input, needs };
  const clean = await prepare({ ...call, fromOwnersWords: true }, { ...context, trust: 'trusted' });
  return !clean.decision.allow && clean.decision.held ? undefined : { ...clean, isWhole };
}

/** Adds to a result that it is not what the model wrote. */
export function withOwnWordsNote(result: ToolResult, isWhole = true): ToolResult {
  const advice = isWhole ? NOTHING_ELSE : REST_WILL_ASK;
  return { ...result, content: `${result.content}\n${ONLY_OWN_WORDS} ${advice}` };
}

function mapResult(given: Prepared, change: (result: ToolResult) => ToolResult): Prepared {
  const { prepared } = given;
  return {
    ...given,
    prepared:
      'perform' in prepared
        ? { ...prepared, perform: (context) => prepared.perform(context).then(change) }
        : change(prepared),
  };
}
