import { z } from 'zod';
import { isObeyed, needOf } from '../../core/gate/file-needs.ts';
import {
  defineTool,
  type Effect,
  type Need,
  refusal,
  type ToolContext,
  type ToolResult,
} from '../../core/runs/tool.ts';
import { applyEdits } from '../../core/workspace/edits.ts';
import { TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import { decodeText } from '../../text/text.ts';
import { changeInWords, pathInWords } from './in-words.ts';
import { obeyedScripts } from './obeyed-scripts.ts';
import { fileTarget, recoverOwnWords } from './own-words.ts';
import { resolvePath, ToolPath } from './tool-path.ts';
import { changeBy, conflict, objectionTo } from './write-checks.ts';

const MAX_EDITS = 100;

export const write = defineTool({
  name: 'write',
  description:
    'Create a file, with its folders, or replace one that you have read. To change a part, use edit.',
  input: z.object({ path: ToolPath, content: z.string() }),
  effect: 'write',
  output: 'trusted',
  needs: ({ path, content }, context) => needsOf(path, context, () => Buffer.from(content)),
  inWords: changeInWords,
  cleanTarget: fileTarget,
  async run({ path: given, content }, context) {
    const { path, current, stale, known } = await inspectFile(given, context);
    if (stale) return conflict(path);

    const hasOwnContent = current && current.body.length > 0 && current.author !== TEMPLATE_AUTHOR;
    if (!known && hasOwnContent) {
      return refusal(
        `Conflict: ${path} exists and you have not read it all, so nothing was written. Read it first.`,
      );
    }
    return replace({ path, body: Buffer.from(content), current, known: true }, context);
  },
  recover: ({ path }, context) => recover(path, context, 'Saved'),
});

export const edit = defineTool({
  name: 'edit',
  description:
    'Replace text in a file. Each oldText must occur exactly once. Edits apply in order, all or none.',
  input: z.object({
    path: ToolPath,
    edits: z
      .array(z.object({ oldText: z.string().min(1), newText: z.string() }))
      .min(1)
      .max(MAX_EDITS),
  }),
  effect: 'write',
  output: 'trusted',
  needs: ({ path, edits }, context) =>
    needsOf(path, context, (body) => {
      const edited = body && applyEdits(body, edits);
      return edited?.ok ? edited.body : undefined;
    }),
  inWords: changeInWords,
  cleanTarget: fileTarget,
  // An edit applies to the file as it is now, so it keeps whatever others have changed elsewhere in it.
  async run({ path: given, edits }, context) {
    const { path, current, stale, known } = await inspectFile(given, context);
    if (!current) return refusal(`There is no file ${path}. Use write to create it.`);
    if (!decodeText(current.body)) return refusal(`${path} is not text.`);

    const edited = applyEdits(current.body, edits);
    if (edited.ok) return replace({ path, body: edited.body, current, known }, context);
    return stale ? conflict(path) : refusal(`${edited.reason} Nothing was changed.`);
  },
  recover: ({ path }, context) => recover(path, context, 'Saved'),
});

export const deleteFile = defineTool({
  name: 'delete',
  description: 'Delete one workspace file.',
  input: z.object({ path: ToolPath }),
  effect: 'delete',
  output: 'trusted',
  async needs({ path: given }, context) {
    const { path, current } = await inspectFile(given, context);
    return current ? [needOf(path, current.body, undefined, await obeys(context, path))] : [];
  },
  inWords: pathInWords('file.delete'),
  async run({ path: given }, context) {
    const { path, current, stale } = await inspectFile(given, context);
    if (!current) return refusal(`There is no file ${path}. To remove a folder, delete each file in it.`);
    if (stale) return conflict(path);
    return {
      async perform() {
        const { ok } = await context.workspace.delete(current, changeBy(context, path));
        return ok
          ? { content: `Deleted ${path}.`, changed: path, saw: { path, etag: null } }
          : conflict(path);
      },
    };
  },
  recover: ({ path }, context) => recover(path, context, 'Deleted'),
});

async function inspectFile(given: string, context: ToolContext) {
  const path = await resolvePath(context.workspace, given);
  const current = await context.workspace.read(path);
  const seen = context.seen(path);
  const stale = seen !== undefined && seen.etag !== (current?.etag ?? null);
  return { path, current, seen, stale, known: seen !== undefined && !stale && !seen.partly };
}

/** What the gate must allow for a change. A change that would fail needs nothing. */
async function needsOf(
  given: string,
  context: ToolContext,
  change: (body: Buffer | undefined) => Buffer | undefined,
): Promise<Need[]> {
  const { path, current } = await inspectFile(given, context);
  const after = change(current?.body);
  return after ? [needOf(path, current?.body, after, await obeys(context, path))] : [];
}

async function obeys(context: ToolContext, path: string): Promise<boolean> {
  return isObeyed(path) || (await obeyedScripts(context, [path])).has(path);
}

interface Replacement {
  path: string;
  body: Buffer;
  current: WorkspaceFile | undefined;
  /** Whether the model will know the file's whole content after the write. */
  known: boolean;
}

async function replace(
  { path, body, current, known }: Replacement,
  context: ToolContext,
): Promise<ToolResult | Effect> {
  const { workspace } = context;
  const objection = await objectionTo({ path, body, current }, context);
  if (objection) return objection;
  const change = changeBy(context, path, context.approved && (await obeys(context, path)));
  return {
    async perform() {
      const written = await workspace.write(path, body, current, change);
      if (!written.ok) return conflict(path);
      return {
        content: `Saved ${path}.`,
        changed: path,
        saw: known ? { path, etag: written.etag } : undefined,
      };
    },
  };
}

async function recover(given: string, context: ToolContext, verb: string): Promise<ToolResult | undefined> {
  const { workspace, operation } = context;
  const { path, current, seen } = await inspectFile(given, context);
  if (!(await workspace.hasOperation(path, operation))) return recoverOwnWords(path, context);

  const result = { content: `${verb} ${path}.`, changed: path };
  if (!current) return { ...result, saw: verb === 'Deleted' ? { path, etag: null } : undefined };
  // The model knows the file if this call was the last write to it, and the model knew the version that it replaced.
  const previous = current.operation === operation ? await etagBefore(current, context) : undefined;
  return previous === (seen?.etag ?? null) && !seen?.partly
    ? { ...result, saw: { path, etag: current.etag } }
    : result;
}

async function etagBefore(
  { path, operation }: WorkspaceFile,
  { workspace }: ToolContext,
): Promise<string | null> {
  for await (const version of workspace.versions(path)) {
    if (version.operation !== operation) return (await workspace.read(path, version.id))?.etag ?? null;
  }
  return null;
}
