import { fingerprintOf } from '../../core/gate/diffs.ts';
import type { Approval } from '../../core/questions/approvals.ts';
import {
  type EffectContext,
  type Need,
  refusal,
  type ToolContext,
  type ToolResult,
} from '../../core/runs/tool.ts';
import { leastTrusted, type Trust } from '../../core/workspace/labels.ts';
import type { Write } from '../../platform/record-type.ts';
import { needsOf } from './change-needs.ts';
import { addedFrom, checkWrites, onCurrentVersion, type PendingChange } from './changes.ts';
import { type Execution, type Job, notKept, someOf } from './execution.ts';
import { progressKey, putProgress, saveParts, type Work } from './progress.ts';
import { store } from './store.ts';
import { watchedOutput } from './watched-output.ts';

type Output = Omit<Work, 'changes'>;

const SENT = 'It had sent a request, which may have taken effect. Do not just run it again.';

export interface Standing {
  /** The capabilities that the owner has approved for this command. */
  permits: string[];
  /** The approval that this call is made under. */
  approval: Approval | undefined;
}

/** Decides what becomes of a command that has run: its changes are stored, held with their approval, or refused. */
export async function settle(
  execution: Execution,
  job: Job,
  effect: EffectContext,
  { permits, approval }: Standing,
): Promise<ToolResult> {
  const { context, network } = job;
  const requests = [...network.held.values()].flat();
  const hold = async (needs: Need[], output: Output, work?: Work): Promise<ToolResult> => {
    const decision = await effect.pass(needs, progressKey(context));
    const held = putProgress(context, {
      stage: 'held',
      permits: [...permits, ...network.held.keys()],
      work: work && (await saveParts(work, context, effect)),
    });
    return decision.allow
      ? headed(
          refusal('The owner has changed a permission meanwhile, so the command was left unfinished.'),
          output,
        )
      : withWrites(headed(decision.result, output), [held]);
  };

  // Whatever such a command wrote was made without its answer. Leaving that out lets the approval run it again.
  if (requests.length > 0 && !network.sent)
    return hold(
      requests,
      outputOf(execution, job, execution.writes.length > 0 ? ['Nothing was changed.'] : []),
    );

  const { output, changes, objection } = await keepable(execution, job);
  if (objection) return headed(objection, output);
  const needs = await needsOf(changes, output.trust === 'untrusted', context);
  // An approval that saved no work is for the changes of its fingerprint.
  const isApproved =
    approval !== undefined && !approval.saved && approval.fingerprint === fingerprintOf(needs);
  const work = {
    ...output,
    changes: saved(changes, needs, leastTrusted([output.trust, context.trust]), isApproved),
  };
  const decision = await pass(isApproved ? asApproved(needs) : needs, effect);
  const unfinished = withRemarks(output, network.sent && !execution.failed ? [SENT] : []);
  if (!decision.allow && decision.held) return hold([...needs, ...requests], unfinished, work);

  const result = decision.allow
    ? await commitAndStore(work, decision.writes, context, effect)
    : headed(decision.result, unfinished);
  if (requests.length > 0)
    return hold(requests, { ...output, content: result.content }, { ...output, changes: [] });
  return withWrites(result, network.sent ? [putProgress(context, { stage: 'done' })] : []);
}

/** Stores the changes that the owner has approved, without running the command again. */
export async function resume(work: Work, context: ToolContext, effect: EffectContext): Promise<ToolResult> {
  const changes: PendingChange[] = [];
  for (const { body, ...write } of work.changes) {
    const change = await onCurrentVersion(
      { ...write, body: body === null ? undefined : Buffer.from(body, 'base64') },
      context,
    );
    if ('content' in change) return headed(change, work);
    changes.push(change);
  }
  const needs = await needsOf(changes, false, context);
  const decision = await pass(asApproved(needs), effect);
  if (!decision.allow) return decision.result;
  const trust = leastTrusted(work.changes.map((change) => change.trust));
  return commitAndStore(
    { ...work, changes: saved(changes, needs, trust, true) },
    decision.writes,
    context,
    effect,
  );
}

export const asApproved = (needs: Need[]): Need[] =>
  needs.map((need) => ({ ...need, allowance: 'approved' }));

const pass: (needs: Need[], effect: EffectContext) => ReturnType<EffectContext['pass']> = async (
  needs,
  effect,
) => (needs.length > 0 ? effect.pass(needs) : { allow: true });

/**
 * One write that cannot be made stops them all. But a command that has sent something keeps all that it can, because
 * its files may be the only record of what it sent.
 */
async function keepable(
  execution: Execution,
  job: Job,
): Promise<{ output: Output; changes: PendingChange[]; objection?: ToolResult }> {
  const writes = execution.writes.filter(({ path }) => !job.view.isReadOnly(path));
  const { changes, objections } = await checkWrites(writes, execution.isReal, job);
  const [first] = objections;
  if (!first || !job.network.sent)
    return { output: outputOf(execution, job), changes, objection: first?.result };
  const lost = `It had sent a request, so its other files are stored, but not ${someOf(objections.map(({ path }) => path))}. For the first, the reason was: ${first.result.content}`;
  return { output: outputOf(execution, job, [lost]), changes };
}

function outputOf(execution: Execution, job: Job, more: string[] = []): Output {
  const { output, failed, sawLabelled, remarks, writes } = execution;
  const { network, view, context } = job;
  const readOnly = writes
    .filter(({ path }) => view.isReadOnly(path))
    .map(({ path }) => ({ path, kind: 'readOnly' as const }));
  const all = [
    ...remarks,
    ...notKept(readOnly),
    ...network.remarks,
    ...(failed && network.sent ? [SENT] : []),
    ...more,
  ];
  // A command that is silent and writes nothing, as a good install is, passes on no text.
  const isSilent = output === '' && all.length === 0 && writes.length === 0;
  const isLabelled = (sawLabelled || network.answeredBy.size > 0) && !isSilent;
  const result: Output = { content: output, isError: failed, trust: isLabelled ? 'untrusted' : 'trusted' };
  const watched = context.isWatch && watchedOutput(execution, job);
  return watched ? { ...result, ...watched } : withRemarks(result, all);
}

/** An instruction that the owner has read and approved is theirs. Any other change has the command's label. */
function saved(changes: PendingChange[], needs: Need[], trust: Trust, isApproved: boolean): Work['changes'] {
  const obeyed = new Set(
    needs.flatMap(({ capability, change }) => (capability === 'instructions' && change?.path) || []),
  );
  return changes.map(({ path, base, body }) => ({
    path,
    etag: base?.etag ?? null,
    body: body?.toString('base64') ?? null,
    addedFrom: addedFrom(base?.body, body),
    trust: isApproved && obeyed.has(path) ? 'trusted' : trust,
  }));
}

async function commitAndStore(
  work: Work,
  gateWrites: Write[] | undefined,
  context: ToolContext,
  effect: EffectContext,
): Promise<ToolResult> {
  const { changes, ...output } = work;
  if (changes.length === 0) return output;
  const progress = putProgress(context, { stage: 'storing', work: await saveParts(work, context, effect) });
  await effect.commit([...(gateWrites ?? []), progress]);
  return store(work, context);
}

/** What the gate or a check says comes first, and the command's output after it. */
function headed(objection: ToolResult, { content, trust }: Output): ToolResult {
  return {
    ...objection,
    content: content ? `${objection.content}\n\nThe command's output:\n${content}` : objection.content,
    trust,
  };
}

function withRemarks(output: Output, remarks: string[]): Output {
  return {
    ...output,
    content: [output.content, ...remarks.map((remark) => `[${remark}]`)].filter(Boolean).join('\n'),
  };
}

function withWrites(result: ToolResult, writes: Write[]): ToolResult {
  return { ...result, writes: [...(result.writes ?? []), ...writes] };
}
