import { z } from 'zod';
import { fileAt, type Skipped, type Tree } from '../../../cli/file-tree.ts';
import { iso } from '../../../platform/clock.ts';
import { describeIssues } from '../../../platform/environment.ts';
import { messageOf } from '../../../platform/fault.ts';
import { queryCopy } from '../../../platform/foreign-database.ts';
import { derivedId } from '../../../platform/ids.ts';
import { Payload, promptFor } from './job-prompt.ts';
import { readJson } from './plan.ts';

const DATABASE = 'state/openclaw.sqlite';

const text = z.string().nullish();
const number = z.coerce.number().nullish();
const Timing = z.object({
  kind: text,
  expr: text,
  cron: text,
  tz: text,
  timezone: text,
  at: z.union([z.string(), z.number()]).nullish(),
  atMs: number,
  everyMs: number,
  anchorMs: number,
});

const Job = z.object({
  id: z.coerce.string().nullish(),
  jobId: text,
  name: text,
  enabled: z.union([z.boolean(), z.stringbool(), z.number().transform(Boolean)]).nullish(),
  agentId: text,
  declarationKey: text,
  description: text,
  timezone: text,
  tz: text,
  schedule: z.union([Timing, z.string().transform((expr) => Timing.parse({ expr }))]),
  payload: Payload.nullish(),
  delivery: z.object({ mode: text }).nullish().catch(undefined),
  message: text,
});
type Job = z.infer<typeof Job>;

const JobsFile = z.union([
  z.array(z.unknown()),
  z.object({ jobs: z.array(z.unknown()) }).transform(({ jobs }) => jobs),
]);

const Rows = z.array(z.object({ job_json: z.string(), content: text }));

export interface Jobs {
  /** `agent` is undefined for the default agent. */
  schedules: { agent: string | undefined; name: string; item: { message: string } }[];
  checklists: { agent: string | undefined; text: string }[];
}

/** Reads jobs from both places where OpenClaw keeps them: its database, and the older cron/jobs.json. */
export function readJobs(tree: Tree, skipped: Skipped[]): Jobs {
  const inFile = readJson(tree, 'cron/jobs.json', JobsFile, skipped) ?? [];
  const inDatabase = fromDatabase(tree, skipped);
  // A job that is in both has been migrated, and the database has its later form.
  const migrated = new Set(inDatabase.flatMap(({ raw }) => Job.safeParse(raw).data?.id ?? []));
  const older = inFile.filter((raw) => !migrated.has(Job.safeParse(raw).data?.id ?? ''));

  const jobs: Jobs = { schedules: [], checklists: [] };
  const uses = new Map<string, number>();
  for (const [index, { raw, scratch }] of [
    ...inDatabase,
    ...older.map((raw) => ({ raw, scratch: null })),
  ].entries()) {
    const { data: job, error } = Job.safeParse(raw);
    const name = z.object({ name: z.string().min(1) }).safeParse(raw).data?.name ?? `number ${index + 1}`;
    const agent = job?.agentId?.toLowerCase() || undefined;
    const reason = job ? objectionTo(job) : describeIssues(error);
    if (job?.payload?.kind === 'heartbeat' && scratch?.trim()) jobs.checklists.push({ agent, text: scratch });
    if (reason) skipped.push({ path: `the job "${name}"`, reason });
    if (reason || !job) continue;

    // The same job gets the same id on every import, and two that are alike get two.
    const identity = job.id ?? job.jobId ?? JSON.stringify([agent, job.name ?? promptOf(job)]);
    uses.set(identity, (uses.get(identity) ?? 0) + 1);
    const item = {
      id: `sch_${derivedId(identity, uses.get(identity) ?? 0).slice(0, 12)}`,
      name: job.name?.trim().slice(0, 200) || undefined,
      enabled: job.enabled ?? true,
      message: promptOf(job),
      schedule: scheduleOf(job),
      ...runOptionsOf(job),
    };
    jobs.schedules.push({ agent, name, item });
  }
  return jobs;
}

const promptOf = ({ payload, message }: Job) => (payload && promptFor(payload)) ?? message ?? '';

/** An announced job's last reply is its message. A job that names Haiku, by an id or an alias, keeps to a small model. */
function runOptionsOf(job: Job) {
  return {
    ...(isAnnounced(job) && { deliver: 'reply' }),
    ...(job.payload?.model?.toLowerCase().includes('haiku') && { model: 'small' }),
  };
}

/** A job from before there was `delivery` says so in its payload, or just names a recipient there. */
function isAnnounced({ delivery, payload }: Job): boolean {
  if (delivery) return (delivery.mode ?? 'announce').trim().toLowerCase() === 'announce';
  return payload?.deliver ?? Boolean(payload?.to?.trim());
}

function objectionTo(job: Job): string | undefined {
  if (isOpenClawsOwnJob(job)) return "It is OpenClaw's own. Wakeful has a heartbeat and dreams of its own.";
  return promptOf(job) ? undefined : 'It has no message.';
}

function isOpenClawsOwnJob({ declarationKey, description, payload }: Job): boolean {
  return (
    payload?.kind === 'heartbeat' ||
    /^(heartbeat|memory-core|skill-collection-review):/.test(declarationKey ?? '') ||
    Boolean(description?.includes('[managed-by=memory-core'))
  );
}

/** The schedule is not validated here. The server checks it, and says what is wrong. */
function scheduleOf({ schedule, timezone, tz: jobZone }: Job): unknown {
  const { everyMs, anchorMs } = schedule;
  const [expr, at] = [schedule.expr ?? schedule.cron, schedule.at ?? schedule.atMs];
  const kind = schedule.kind?.toLowerCase() ?? (expr ? 'cron' : everyMs ? 'every' : 'at');
  const tz = schedule.tz || schedule.timezone || timezone || jobZone || undefined;
  if (kind === 'cron') return { kind, expr, tz };
  if (kind === 'every') return { kind, everyMs, anchorMs: anchorMs ?? undefined };
  if (typeof at === 'number') return { kind, at: Math.abs(at) < 8.64e15 ? iso(at) : String(at) };
  // OpenClaw takes a time with no offset and no zone to be in UTC.
  return { kind, at: !tz && at && /T[\d:.]+$/.test(at) ? `${at}Z` : at, tz };
}

function fromDatabase(
  tree: Tree,
  skipped: Skipped[],
): { raw: unknown; scratch: string | null | undefined }[] {
  const file = fileAt(tree, DATABASE);
  if (!file) return [];
  try {
    const rows = queryCopy(file, fileAt(tree, `${DATABASE}-wal`), (all) => {
      const has = (table: string) => all(`SELECT 1 FROM sqlite_master WHERE name = '${table}'`).length > 0;
      const columns = has('cron_job_scratch')
        ? 'job_json, (SELECT content FROM cron_job_scratch WHERE job_id = cron_jobs.job_id) AS content'
        : 'job_json';
      return has('cron_jobs') ? all(`SELECT ${columns} FROM cron_jobs`) : [];
    });
    return Rows.parse(rows).map(({ job_json, content }) => ({
      raw: parsedOrText(job_json),
      scratch: content,
    }));
  } catch (error) {
    skipped.push({ path: DATABASE, reason: `Its jobs cannot be read: ${messageOf(error)}.` });
    return [];
  }
}

function parsedOrText(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
