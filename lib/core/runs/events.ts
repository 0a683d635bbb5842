import { z } from 'zod';
import { DAY, iso } from '../../platform/clock.ts';
import { sortable } from '../../platform/ids.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { keys } from './keys.ts';
import { summaryOf } from './receipts.ts';
import { hasEnded, Notice, type Run, requireRun } from './run.ts';

/** Events are for following a run. Its result and its receipts are kept for good, with its messages. */
const KEPT_MS = 7 * DAY;
const BATCHES_PER_READ = 100;

/** The events that the loop itself publishes. */
export const LoopEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('started') }),
  z.object({ type: z.literal('compacted') }),
  z.object({ type: z.literal('joined'), runId: z.string() }),
  z.object({ type: z.literal('text'), step: z.number(), text: z.string() }),
  z.object({ type: z.literal('reset'), step: z.number() }),
  z.object({ type: z.literal('retry'), reason: z.string(), waitMs: z.number() }),
  z.object({ type: z.literal('tool'), callId: z.string(), name: z.string(), summary: z.string() }),
  z.object({
    type: z.literal('tool_result'),
    callId: z.string(),
    name: z.string(),
    isError: z.boolean(),
    text: z
      .string()
      .optional()
      .describe("The call in one line of the user's language, if its tool describes it"),
  }),
  Notice.extend({ type: z.literal('notice') }),
]);

const FeatureEvent = z.looseObject({ type: z.string() }).brand<'FeatureEvent'>();

export const RunEvent = z.union([LoopEvent, FeatureEvent]);
export type RunEvent = z.infer<typeof RunEvent>;

/** An event that a feature publishes. Listing it in the feature's `events` puts it in the API's document. */
export interface EventType<Fields = never> {
  schema: z.ZodObject;
  make(fields: Fields): RunEvent;
}

export function eventType<Shape extends z.ZodRawShape>(
  type: string,
  shape: Shape,
): EventType<z.infer<z.ZodObject<Shape>>> {
  return {
    schema: z.object({ type: z.literal(type), ...shape }),
    make: (fields) => FeatureEvent.parse({ type, ...fields }),
  };
}

export function noticeEvent(notice: Notice): RunEvent {
  return { type: 'notice', ...notice };
}

export function toolEvent(callId: string, name: string, input: unknown): RunEvent {
  return { type: 'tool', callId, name, summary: summaryOf(input) };
}

/** `done` is not stored: it is the run itself, once that has ended. */
type DoneEvent = { id: number; at?: string; type: 'done'; run: Run };
export type NumberedEvent = ({ id: number; at?: string } & RunEvent) | DoneEvent;

export const isDone = (event: NumberedEvent): event is DoneEvent => event.type === 'done';

export const BatchRecord = recordType(
  'events',
  z.object({ after: z.number(), at: z.number().optional(), events: z.array(RunEvent) }),
  {
    // `scrubHistory` erases the events of every run that may hold the words.
    forget: 'own-step',
    restore: 'put-back',
    export: 'none',
    changes: 'none',
  },
);

/** A batch is keyed by its last id, so the batches past a key hold all the events past that id. */
export function putEvents(runId: string, after: number, events: RunEvent[], now: number): Write {
  const key = keys.events(runId) + sortable(after + events.length);
  return put(BatchRecord, key, { after, at: now, events }, { expiresAt: now + KEPT_MS });
}

export interface EventPage {
  events: NumberedEvent[];
  /** No event will ever follow these. */
  ended: boolean;
}

export async function readEvents(user: UserScope, runId: string, after: number): Promise<EventPage> {
  // The run is read first: if it had ended by then, all its events are stored.
  const { value: run } = await requireRun(user, runId);
  const prefix = keys.events(runId);
  const batches = await user.records.list(BatchRecord, {
    prefix,
    after: prefix + sortable(after),
    limit: BATCHES_PER_READ,
  });
  const events: NumberedEvent[] = batches.flatMap(({ value }) =>
    value.events.map((event, index) => ({
      id: value.after + index + 1,
      at: value.at === undefined ? undefined : iso(value.at),
      ...event,
    })),
  );
  const ended = hasEnded(run) && batches.length < BATCHES_PER_READ;
  if (ended)
    events.push({ id: run.eventCount + 1, at: iso(run.endedAt ?? run.createdAt), type: 'done', run });
  return { events: events.filter(({ id }) => id > after), ended };
}

/** The events past `after`, as they come, until the run ends or the signal aborts. */
export async function* followEvents(
  user: UserScope,
  runId: string,
  after: number,
  signal: AbortSignal,
): AsyncIterable<NumberedEvent[]> {
  let last = after;
  for await (const _ of user.records.watch(keys.runFolder(runId), signal)) {
    for (;;) {
      const { events, ended } = await readEvents(user, runId, last);
      if (events.length > 0) yield events;
      if (ended) return;
      last = events.at(-1)?.id ?? last;
      if (events.length < BATCHES_PER_READ) break;
    }
  }
}
