import { lineFor } from '../call-line.ts';
import type { Prepared } from '../clean-call.ts';
import type { CheckedCall, Effect, GateDecision, ToolContext, ToolResult } from '../tool.ts';
import type { Work } from '../work.ts';

/** Labels a result as trusted, because Wakeful wrote its text and the tool did not. */
export const asTrusted = (result: ToolResult): ToolResult => ({ trust: 'trusted', ...result });

/**
 * Takes a call through the gate and its tool's `run`, which has no effect. The call is put in words now, since its
 * effect may remove what the words name.
 */
export async function prepareCall(work: Work, call: CheckedCall, context: ToolContext): Promise<Prepared> {
  const decision = await work.gate(call, context);
  const [ready, line] = await Promise.all([
    prepareAsDecided(work, call, decision, context),
    context.kind.background ? undefined : lineFor(call, decision.needs ?? [], context),
  ]);
  return { ...ready, decision, line };
}

async function prepareAsDecided(
  { features }: Work,
  call: CheckedCall,
  decision: GateDecision,
  context: ToolContext,
) {
  if (!decision.allow) return { prepared: asTrusted(decision.result), gateWrites: [] };
  const gateWrites = decision.writes ?? [];
  for (const feature of features) {
    const held = await feature.beforeTool?.(call, context);
    if (held) return { prepared: asTrusted(held), gateWrites };
  }

  const run = () => call.tool.run(call.input, context);
  // An approval, or one use of a daily limit, covers one request to the outside, so here even a read is an effect.
  const isOutside = call.tool.effect === 'send' || call.tool.output === 'untrusted';
  const isEffect = (context.approved || decision.counted) && isOutside && !call.tool.recover;
  return { prepared: isEffect ? asEffect(run) : await run(), gateWrites };
}

function asEffect(run: () => Promise<ToolResult | Effect>): Effect {
  return {
    perform: (context) =>
      run().then((outcome) => ('perform' in outcome ? outcome.perform(context) : outcome)),
  };
}
