import { z } from 'zod';
import { READS_FILES } from '../../core/gate/file-needs.ts';
import { defineTool, type Need, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import { changeBy, conflict, objectionTo } from '../files/index.ts';
import { needsOf } from './change-needs.ts';
import { type PendingChange, rehearse } from './rehearsal.ts';

export const bash = defineTool({
  name: 'bash',
  description:
    'Run a command in a simulated shell that has only the workspace: grep, sed, awk, jq, find, mv and the like. No network, Python or Node, and no state between calls.',
  input: z.object({ command: z.string().min(1).max(100_000) }),
  effect: 'write',
  output: 'trusted',
  async needs({ command }, context) {
    const { changes, tainted } = await rehearse(command, context);
    const own: Need = { capability: 'shell', act: changes.length > 0 ? 'note' : 'read', tainted };
    return [own, READS_FILES, ...(await needsOf(changes, context))];
  },
  // The tool has no `recover`, because a command that appends could not safely be run again after a crash.
  async run({ command }, context) {
    const { output, failed, changes, tainted } = await rehearse(command, context);
    const result: ToolResult = { content: output, isError: failed, trust: tainted ? 'untrusted' : 'trusted' };

    for (const change of changes) {
      const objection = await objectTo(change, context);
      if (objection) return { ...objection, trust: result.trust };
    }

    return changes.length === 0
      ? result
      : {
          perform: () => apply(changes, result, tainted ? { ...context, trust: 'untrusted' } : context),
        };
  },
});

/** Makes the same checks as the write tool. A file that the command read counts as seen in its current version. */
async function objectTo(
  { path, base, body, wasRead }: PendingChange,
  context: ToolContext,
): Promise<ToolResult | undefined> {
  const seen = context.seen(path);
  if (!wasRead && !context.approved && base) {
    if (seen && seen.etag !== base.etag) return conflict(path);
    const blind = body && (!seen || seen.partly) && base.body.length > 0 && base.author !== TEMPLATE_AUTHOR;
    if (blind)
      return refusal(
        `Conflict: ${path} exists and you have not read it all, so nothing was changed. Read it first.`,
      );
  }
  return body && objectionTo({ path, body, current: base }, context);
}

/** Deletions go last, so that a move which is cut short loses nothing. */
async function apply(
  changes: PendingChange[],
  result: ToolResult,
  context: ToolContext,
): Promise<ToolResult> {
  const { workspace } = context;
  const done: string[] = [];
  for (const { path, base, body } of changes.toSorted((a, b) => Number(!a.body) - Number(!b.body))) {
    const written = body
      ? await workspace.write(path, body, base, changeBy(context, path))
      : base && (await workspace.delete(base, changeBy(context, path)));
    if (!written?.ok)
      return {
        ...result,
        ...refusal(
          `Conflict: ${path} changed while the command ran, and the rest was not done. Changed: ${done.join(', ') || 'nothing'}.`,
        ),
      };
    done.push(path);
  }
  return { ...result, content: `${result.content}\n[Changed: ${done.join(', ')}]`.trim(), changed: done[0] };
}
