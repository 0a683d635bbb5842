import { z } from 'zod';
import { READS_FILES } from '../../core/gate/file-needs.ts';
import { approvalBehind } from '../../core/questions/approvals.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import { notes } from '../../core/runs/notes.ts';
import {
  defineTool,
  type EffectContext,
  type Need,
  refusal,
  type Tool,
  type ToolContext,
  type ToolResult,
} from '../../core/runs/tool.ts';
import { HOME } from '../../core/workspace/aliases.ts';
import { SECOND } from '../../platform/clock.ts';
import { listServices, variablesOf } from '../services/index.ts';
import { commandInWords } from './command-in-words.ts';
import { describeBash, SIMULATED } from './description.ts';
import type { Job } from './execution.ts';
import { Network } from './network.ts';
import { permitsKey, putProgress, readProgress, withParts } from './progress.ts';
import { runReal } from './real/run.ts';
import { asApproved, resume, settle } from './settle.ts';
import { simulate } from './simulated/run.ts';
import { store } from './store.ts';
import { viewOf } from './view.ts';

const DEFAULT_SECONDS = 120;

const Input = z.object({
  command: z.string().min(1).max(100_000),
  timeoutSeconds: z.number().min(1).max(600).optional().describe(`By default ${DEFAULT_SECONDS}`),
});
type Input = z.infer<typeof Input>;

const TO_START: Need[] = [{ capability: 'shell', act: 'read' }, READS_FILES];
const NOT_RUN_AGAIN =
  'The command had already sent something, so it was not run again. The next time that you run exactly this command, it may use the service. Do so only if sending the rest again does no harm.';

/** The command runs once, on a copy. Its requests pass the gate as it makes them, and its changes when it has ended. */
export const bash: Tool<Input> = defineTool({
  name: 'bash',
  description: SIMULATED,
  describe: describeBash,
  input: Input,
  effect: 'write',
  output: 'trusted',
  needs: async (_, { approved }) => (approved ? asApproved(TO_START) : TO_START),
  inWords: (_, context, needs) => commandInWords(needs, context),
  watchable: {
    inWords: ({ command }, words) =>
      words.say('program.watched', { command: onOneLine(command, Number.POSITIVE_INFINITY) }),
  },
  run: async (input, context) => ({ stoppable: true, perform: (effect) => perform(input, context, effect) }),

  async recover(_, context) {
    const progress = await readProgress(context);
    if (progress?.stage === 'storing') return store(await withParts(progress.work, context), context);
    return progress && refusal(notes.outcomeUnknown);
  },
});

async function perform(input: Input, context: ToolContext, effect: EffectContext): Promise<ToolResult> {
  const approval = context.approved ? (await approvalBehind(context))?.value : undefined;
  if (!approval?.saved)
    return run(input, context, effect, { approval, permits: await takePermits(input, context, effect) });

  const held = await readProgress(context, approval.saved);
  if (held?.stage !== 'held')
    return refusal('What the command did is no longer stored, so nothing was changed.');
  const { permits, work } = held;
  const result = work
    ? await resume(await withParts(work, context), context, effect)
    : await run(input, context, effect, { approval, permits });
  const writes = [...(result.writes ?? []), putProgress(context, { stage: 'done' }, approval.saved)];
  if (!work || permits.length === 0) return { ...result, writes };
  return {
    ...result,
    content: `${NOT_RUN_AGAIN}\n\n${result.content}`,
    writes: [...writes, putProgress(context, { stage: 'held', permits }, permitsKey(context, input.command))],
  };
}

/** The permits that an approval left for this command are good for one run. */
async function takePermits(
  { command }: Input,
  context: ToolContext,
  effect: EffectContext,
): Promise<string[]> {
  const key = permitsKey(context, command);
  const left = await readProgress(context, key);
  if (left?.stage !== 'held') return [];
  await effect.commit([putProgress(context, { stage: 'done' }, key)]);
  return left.permits;
}

async function run(
  input: Input,
  context: ToolContext,
  effect: EffectContext,
  standing: Parameters<typeof settle>[3],
): Promise<ToolResult> {
  const [view, services] = await Promise.all([viewOf(context), listServices(context.user, context.agent)]);
  const network = new Network({
    call: { tool: bash, input },
    context,
    effect,
    services,
    permits: standing.permits,
  });
  const job: Job = {
    command: input.command,
    timeoutMs: (input.timeoutSeconds ?? DEFAULT_SECONDS) * SECOND,
    variables: { ...variablesOf(services), HOME },
    signal: effect.signal,
    ...{ view, network, context },
  };
  const execution = await runReal(job, simulate).finally(() => network.close());
  return settle(execution, job, effect, standing);
}
