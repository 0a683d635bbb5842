import { z } from 'zod';
import { needOf, READS_FILES } from '../../files/file-needs.ts';
import { changeBy, conflict, objectionTo } from '../../files/write-tools.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault, messageOf } from '../../platform/fault.ts';
import type { Feature } from '../../runs/feature.ts';
import { defineTool, type Need, refusal, type ToolContext, type ToolResult } from '../../runs/tool.ts';
import { TEMPLATE_AUTHOR } from '../../workspace/provenance.ts';
import { shortened } from '../../workspace/text.ts';
import { COMMANDS } from './commands.ts';
import { MAX_BYTES, type PendingChange, ROOT, Sandbox } from './sandbox.ts';

const MAX_MS = 10 * SECOND;
const OUTPUT_CHARS = 30_000;
const MAX_CHANGES = 100;

const LIMITS = {
  maxExecutionTimeMs: MAX_MS,
  maxOutputSize: MAX_BYTES / 4,
  maxStringLength: MAX_BYTES / 4,
  maxLiveBytes: 2 * MAX_BYTES,
  maxInputBytes: 2 * MAX_BYTES,
  maxArrayElements: 100_000,
};

interface Rehearsal {
  output: string;
  failed: boolean;
  changes: PendingChange[];
  tainted: boolean;
}

/** The gate and the tool see one and the same run of the command. */
const rehearsals = new WeakMap<ToolContext, Promise<Rehearsal>>();

function rehearse(command: string, context: ToolContext): Promise<Rehearsal> {
  const rehearsal = rehearsals.get(context) ?? simulate(command, context);
  rehearsals.set(context, rehearsal);
  return rehearsal;
}

async function simulate(command: string, { workspace, signal: shift }: ToolContext): Promise<Rehearsal> {
  const { Bash, InMemoryFs } = await import('#just-bash');
  const sandbox = await Sandbox.over(workspace, new InMemoryFs({}, { maxTotalBytes: MAX_BYTES }));
  // Its hardening patches the process's globals, against JavaScript and Python, which are not offered.
  const bash = new Bash({
    fs: sandbox.fs,
    cwd: ROOT,
    env: { HOME: ROOT },
    commands: COMMANDS,
    executionLimits: LIMITS,
    defenseInDepth: false,
  });
  const { stdout, stderr, exitCode } = await withDeadline(shift, MAX_MS, (signal) =>
    bash.exec(command, { signal }),
  ).catch((error: unknown) => ({ stdout: '', stderr: messageOf(error), exitCode: 126 }));
  // A command that a limit stopped may have left a file half made.
  const stopped = exitCode === 124 || exitCode === 126;
  const changes = stopped ? [] : await sandbox.changes();
  if (sandbox.failure) throw sandbox.failure;
  if (changes.length > MAX_CHANGES)
    throw new Fault(
      'too_large',
      `The command would change ${changes.length} files, and the limit is ${MAX_CHANGES}. Nothing was changed.`,
    );
  const ending = exitCode === 0 ? '' : `[Exit code ${exitCode}.${stopped ? ' Nothing was changed.' : ''}]`;
  const output = [shortened(stdout, OUTPUT_CHARS), shortened(stderr, OUTPUT_CHARS / 10), ending]
    .filter(Boolean)
    .join('\n');
  return { output, failed: exitCode !== 0, changes, tainted: await sandbox.isTainted() };
}

const bash = defineTool({
  name: 'bash',
  description:
    'Run a command in a simulated shell that has only the workspace: grep, sed, awk, jq, find, mv and the like. No network, Python or Node, and no state between calls.',
  input: z.object({ command: z.string().min(1).max(100_000) }),
  effect: 'write',
  output: 'trusted',
  async needs({ command }, context) {
    const { changes, tainted } = await rehearse(command, context);
    const own: Need = { capability: 'shell', act: changes.length > 0 ? 'note' : 'read', tainted };
    return [own, READS_FILES, ...changes.map(({ path, base, body }) => needOf(path, base?.body, body))];
  },
  // It has no `recover`: after a crash, a command that appends could not be run again.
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

/** The same checks as the write tool's. A file that the command read is known as it is now. */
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

export const shell: Feature = { name: 'shell', tools: [bash] };
