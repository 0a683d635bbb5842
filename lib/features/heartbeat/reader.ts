import { whileFree } from '../../core/accounts/agents.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import { withDeadline } from '../../platform/clock.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { Answer, entriesIn, questionOn } from './answer.ts';
import { type Checklist, nextReading, openChecklist } from './checklist.ts';
import { callHeartbeatIfIdle } from './look-record.ts';
import type { Entry } from './meaning.ts';
import { LINES_A_READING, type Section, within } from './outline.ts';
import instructions from './prompts/reading.md';
import { rateOf } from './rate.ts';
import {
  inLastDay,
  READING_MS,
  ReaderRecord,
  type Readings,
  ReadingsRecord,
  readingsKey,
} from './readings.ts';
import { scheduled } from './timing.ts';

/** Has the small model read the sections that have changed. It makes one call, and the next look asks for any more. */
export const readerJob = defineJob(
  ReaderRecord,
  async (context, job) => {
    const { user, agent, workspace } = context;
    const checklist = await openChecklist(workspace);
    const { items, state, profile, storedReadings } = checklist;
    const now = user.clock.now();
    const { sections: due } = nextReading(checklist, rateOf(items, state, now, profile.timezone), now);
    const sections = within(due, LINES_A_READING);

    if (sections.length > 0) {
      // The try is counted first, so that a call that kills its worker is not made for ever.
      const begun = withTry(checklist, sections, due.length > sections.length, now);
      const claim = put(ReadingsRecord, readingsKey(agent), begun, { expect: unchanged(storedReadings) });
      if (!(await user.records.commit([await whileFree(user, agent), claim])).ok) return 'more';
      const entries = await read(context, sections, profile.timezone);
      await store(context, sections, entries && withoutRedating(entries, checklist, now));
    }
    await user.records.commit([remove(job.key, unchanged(job))]);
    return undefined;
  },
  { onRestart: true },
);

/** Counts a try at these sections, and drops what is stored of lines that are no longer in the file. */
function withTry(
  { readings, outline }: Checklist,
  sections: Section[],
  hasMore: boolean,
  now: number,
): Readings {
  const present = new Set([...outline.lines, ...outline.ticked].map(({ key }) => key));
  const tries = outline.sections.flatMap((section) => {
    const { count = 0, answers = 0 } = readings.tries[section.digest] ?? {};
    const tried = sections.includes(section)
      ? { count: count + 1, answers, at: now, complete: false }
      : readings.tries[section.digest];
    return tried ? [[section.digest, tried] as const] : [];
  });
  return {
    entries: withKeys(readings.entries, (key) => present.has(key)),
    tries: Object.fromEntries(tries),
    calls: [...inLastDay(readings.calls, now), now],
    busySince: now,
    asked: readings.asked && hasMore,
  };
}

function withKeys(entries: Entry[], isKept: (key: string) => boolean): Entry[] {
  return entries
    .map((entry) => ({ ...entry, keys: entry.keys.filter(isKept) }))
    .filter(({ keys }) => keys.length > 0);
}

/** Gives undefined if the model could not be reached. */
async function read(context: JobContext, sections: Section[], zone: string): Promise<Entry[] | undefined> {
  const now = context.user.clock.now();
  const question = {
    purpose: 'heartbeat',
    instructions,
    input: questionOn(sections, now, zone),
    answer: Answer,
  };
  const answer = await withDeadline(context.signal, READING_MS, (signal) =>
    askSmallModel({ ...context, signal }, question),
  );
  if (answer.ok) return entriesIn(answer.value.checklist, sections, now, zone);
  return answer.reason === 'malformed' ? [] : undefined;
}

/**
 * A one-off keeps its date while its lines are unchanged, because "tomorrow" is another day at each reading, and one
 * that has run must not run again. Only a reading that the owner asks for can move one that is still to come.
 */
function withoutRedating(made: Entry[], { readings, profile }: Checklist, now: number): Entry[] {
  const isFixed = ({ timings, zone }: Entry) =>
    timings.some((given) => {
      const timing = scheduled(given, zone ?? profile.timezone);
      return timing.kind === 'at' && (!readings.asked || timing.at <= now);
    });
  const fixed = new Set(readings.entries.filter(isFixed).flatMap(({ keys }) => keys));
  return made.filter(({ keys }) => !keys.every((key) => fixed.has(key)));
}

async function store({ user, agent }: JobContext, sections: Section[], entries: Entry[] | undefined) {
  await untilUncontended(async () => {
    const stored = await user.records.get(ReadingsRecord, readingsKey(agent));
    if (!stored) return undefined;
    const readings = {
      ...stored.value,
      ...(entries && withAnswer(stored.value, sections, entries)),
      busySince: null,
    };
    const writes = [
      await whileFree(user, agent),
      put(ReadingsRecord, stored.key, readings, { expect: unchanged(stored) }),
      await callHeartbeatIfIdle(user, agent),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });
}

function withAnswer(
  before: Readings,
  sections: Section[],
  made: Entry[],
): Pick<Readings, 'entries' | 'tries'> {
  const cited = new Set(made.flatMap(({ keys }) => keys));
  const entries = [...withKeys(before.entries, (key) => !cited.has(key)), ...made];
  const known = new Set(entries.flatMap(({ keys }) => keys));
  const tries = { ...before.tries };
  for (const { digest, lines } of sections) {
    const tried = tries[digest];
    const complete = lines.every(({ key, block }) => known.has(key) || block.box === 'ticked');
    if (tried) tries[digest] = { ...tried, answers: tried.answers + 1, complete };
  }
  return { entries, tries };
}
