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
import { needsOf } from './change-needs.ts';
import { addsTo, changedMeanwhile, changesOf, type PendingChange } from './changes.ts';
import { type Execution, type Job, notKept } from './execution.ts';
import { type Progress, progressKey, putProgress, type Work } from './progress.ts';
import { store } from './store.ts';

type Output = Omit<Work, 'changes'>;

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
  const { context, network, view } = job;
  const asks = [...network.held.values()].flat();
  const held = { stage: 'held' as const, permits: [...permits, ...network.held.keys()] };
  const output = outputOf(execution, job);
  // Whatever such a command wrote was made without its answer. Leaving that out lets the approval run it again.
  if (asks.length > 0 && !network.sent)
    return hold(
      asks,
      held,
      withLine(output, execution.writes.length > 0 ? '[Nothing was changed.]' : ''),
      context,
      effect,
    );

  const checked = await changesOf(
    { ...execution, writes: execution.writes.filter(({ path }) => !view.isReadOnly(path)) },
    job,
  );
  const changes = Array.isArray(checked) ? checked : [];
  const needs = await needsOf(changes, output.trust === 'untrusted', context);
  // An approval that saved no work is for the changes of its fingerprint.
  const isApproved =
    approval !== undefined && !approval.saved && approval.fingerprint === fingerprintOf(needs);
  const work = {
    ...output,
    changes: saved(changes, needs, leastTrusted([output.trust, context.trust]), isApproved),
  };
  const decision = needs.length > 0 ? await effect.pass(isApproved ? asApproved(needs) : needs) : undefined;
  if (decision && !decision.allow && decision.held)
    return hold([...needs, ...asks], { ...held, work }, output, context, effect);

  const objection =
    decision && !decision.allow ? decision.result : Array.isArray(checked) ? undefined : checked;
  const result = objection
    ? before(objection, output)
    : await commitAndStore(work, decision?.allow ? decision.writes : [], context, effect);
  const finished = {
    ...result,
    writes: [...(result.writes ?? []), ...(network.sent ? [putProgress(context, { stage: 'done' })] : [])],
  };
  if (asks.length === 0) return finished;
  return {
    ...finished,
    ...(await hold(
      asks,
      { ...held, work: { ...output, changes: [] } },
      { ...output, content: result.content },
      context,
      effect,
    )),
  };
}

/** Stores the changes that the owner has approved, without running the command again. */
export async function resume(work: Work, context: ToolContext, effect: EffectContext): Promise<ToolResult> {
  const changes: PendingChange[] = [];
  for (const { path, etag, body: encoded, addedFrom } of work.changes) {
    const base = await context.workspace.read(path);
    const body = encoded === null ? undefined : Buffer.from(encoded, 'base64');
    if ((base?.etag ?? null) === etag) changes.push({ path, base, body });
    // What was added to the end of a file is the same change, whatever has happened to the rest.
    else if (base && body && addedFrom)
      changes.push({ path, base, body: Buffer.concat([base.body, body.subarray(addedFrom)]) });
    else return { ...changedMeanwhile(path), trust: work.trust };
  }
  const needs = await needsOf(changes, false, context);
  const decision = needs.length > 0 ? await effect.pass(asApproved(needs)) : { allow: true as const };
  if (!decision.allow) return decision.result;
  return commitAndStore(
    { ...work, changes: saved(changes, needs, leastTrusted(work.changes.map(({ trust }) => trust)), true) },
    decision.writes,
    context,
    effect,
  );
}

export const asApproved = (needs: Need[]): Need[] =>
  needs.map((need) => ({ ...need, allowance: 'approved' }));

function outputOf(
  { output, failed, sawLabelled, remarks, writes }: Execution,
  { network, view }: Job,
): Output {
  const readOnly = writes
    .filter(({ path }) => view.isReadOnly(path))
    .map(({ path }) => ({ path, kind: 'readOnly' as const }));
  const all = [
    ...remarks,
    ...notKept(readOnly),
    ...network.remarks,
    ...(failed && network.sent ? ['It had sent a request by then, which may have taken effect.'] : []),
  ];
  const content = [output, ...all.map((remark) => `[${remark}]`)].filter(Boolean).join('\n');
  // A command that is silent and writes nothing, as a good install is, passes on no text.
  const isLabelled = (sawLabelled || network.answeredBy.size > 0) && (content !== '' || writes.length > 0);
  return { content, isError: failed, trust: isLabelled ? 'untrusted' : 'trusted' };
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
    addedFrom: addsTo(base, body) ? base?.body.length : undefined,
    trust: isApproved && obeyed.has(path) ? 'trusted' : trust,
  }));
}

async function commitAndStore(
  work: Work,
  gateWrites: ToolResult['writes'] = [],
  context: ToolContext,
  effect: EffectContext,
): Promise<ToolResult> {
  const { changes, ...output } = work;
  if (changes.length === 0) return output;
  await effect.commit([...gateWrites, putProgress(context, { stage: 'storing', work })]);
  return store(work, context);
}

async function hold(
  needs: Need[],
  progress: Progress,
  output: Output,
  context: ToolContext,
  effect: EffectContext,
): Promise<ToolResult> {
  const decision = await effect.pass(needs, progressKey(context));
  if (decision.allow)
    return before(refusal('The owner has allowed this meanwhile. Run the command again.'), output);
  const result = before(decision.result, output);
  return { ...result, writes: [...(result.writes ?? []), putProgress(context, progress)] };
}

/** What the gate or a check says comes first, and the command's output after it. */
function before(objection: ToolResult, { content, trust }: Output): ToolResult {
  return {
    ...objection,
    content: content ? `${objection.content}\n\nThe command's output:\n${content}` : objection.content,
    trust,
  };
}

function withLine(output: Output, line: string): Output {
  return { ...output, content: [output.content, line].filter(Boolean).join('\n') };
}
