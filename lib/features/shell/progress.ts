import { z } from 'zod';
import { APPROVAL_MS } from '../../core/questions/approvals.ts';
import type { EffectContext, ToolContext } from '../../core/runs/tool.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';

/** An approval may wait this long to be decided, and as long again to be acted on. */
const KEPT_MS = 2 * APPROVAL_MS + DAY;

const SavedChange = z.object({
  path: z.string(),
  /** The version that the change replaces, or null for no file. */
  etag: z.string().nullable(),
  /** The new content in base64, or null to delete the file. */
  body: z.string().nullable(),
  /** Where the new part starts, if the change only adds to the end of the file. */
  addedFrom: z.number().optional(),
  trust: Trust,
});
export type SavedChange = z.infer<typeof SavedChange>;

/** What a command gave, kept so that it need not run again. */
const Work = z.object({
  content: z.string(),
  isError: z.boolean(),
  trust: Trust,
  changes: z.array(SavedChange),
});
export type Work = z.infer<typeof Work>;

/** Storing one large record would hold up other users. So the changes past the first `PART_CHARS` are records of their own. */
const SavedWork = Work.extend({ parts: z.array(z.string()) });
type SavedWork = z.infer<typeof SavedWork>;
const PART_CHARS = 2_000_000;

/** How far a call of `bash` has got. With no such record, the command has only read. */
const Progress = z.discriminatedUnion('stage', [
  z.object({ stage: z.literal('sending') }),
  z.object({ stage: z.literal('storing'), work: SavedWork }),
  /** `permits` are the capabilities that approving gives the command. With no `work`, approving runs it again. */
  z.object({ stage: z.literal('held'), permits: z.array(z.string()), work: SavedWork.optional() }),
  z.object({ stage: z.literal('part'), changes: z.array(SavedChange) }),
  z.object({ stage: z.literal('done') }),
]);
export type Progress = z.infer<typeof Progress>;

const commandsOf = (agent: string) => `${ownedBy(agent)}command/`;

export const ProgressRecord = recordType('command', Progress, {
  forget: { drop: commandsOf },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export const progressKey = ({ agent, operation }: ToolContext) => `${commandsOf(agent)}${operation}/progress`;

/** An approval that did not run its command again leaves its permits here, for the next time that it runs. */
export const permitsKey = ({ agent }: ToolContext, command: string) =>
  `${commandsOf(agent)}${derivedId(command)}/progress`;

export function putProgress(context: ToolContext, progress: Progress, key = progressKey(context)): Write {
  const dueAt = context.user.clock.now() + (progress.stage === 'done' ? MINUTE : KEPT_MS);
  return put(ProgressRecord, key, progress, { dueAt });
}

export async function readProgress(
  context: ToolContext,
  key = progressKey(context),
): Promise<Progress | undefined> {
  return (await context.user.records.get(ProgressRecord, key))?.value;
}

/** Stores the work's further parts, and returns what its progress must hold. Until that is stored, they count for nothing. */
export async function saveParts(work: Work, context: ToolContext, effect: EffectContext): Promise<SavedWork> {
  const groups: SavedChange[][] = [[]];
  let chars = 0;
  for (const change of work.changes) {
    if (chars > PART_CHARS) {
      groups.push([]);
      chars = 0;
    }
    groups.at(-1)?.push(change);
    chars += change.body?.length ?? 0;
  }
  const [changes = [], ...further] = groups;
  const parts = further.map((_, index) => progressKey(context).replace(/progress$/, `${index}/progress`));
  for (const [index, part] of further.entries())
    await effect.commit([putProgress(context, { stage: 'part', changes: part }, parts[index])]);
  return { ...work, changes, parts };
}

export async function withParts({ parts, ...work }: SavedWork, context: ToolContext): Promise<Work> {
  const changes = [...work.changes];
  for (const key of parts) {
    const part = await readProgress(context, key);
    if (part?.stage !== 'part') throw new Fault('not_found', 'What the command did is no longer stored.');
    changes.push(...part.changes);
  }
  return { ...work, changes };
}

/** A large record leaves blobs behind, which a turn's worker may not erase. */
export const dropProgress = whenDue(ProgressRecord, (user, { key }) =>
  user.records.purge(key.replace(/progress$/, '')),
);
