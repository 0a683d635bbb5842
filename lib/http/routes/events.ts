import { createRoute, z } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Api, ApiEnv, Feature } from '../../core/feature.ts';
import { followEvents, isDone, LoopEvent, type NumberedEvent, readEvents } from '../../core/runs/events.ts';
import { requireRun } from '../../core/runs/run.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { Instant, problems } from '../api.ts';
import { pageOf } from '../paging.ts';
import { RunParams, RunView, viewRun } from '../run-view.ts';
import { holdOpen, WaitQuery } from '../waiting.ts';

/** Proxies close a stream that stays silent. */
const KEEP_ALIVE_MS = 15 * SECOND;

const EventId = z.coerce.number().int().min(0).max(999_999_999).optional();

/** The event schema in the OpenAPI document covers the loop's events and those that the app's features add. */
function eventView(features: Feature[]): z.ZodType {
  const added = features.flatMap(({ events = [] }) => events.map(({ schema }) => schema));
  const done = z.object({ type: z.literal('done'), run: RunView });
  const common = {
    id: z.number(),
    at: Instant.optional().describe('When it was stored. An event of release 0.1.0 has no time'),
  };
  const [first = done, ...rest] = [...LoopEvent.options, ...added, done].map((one: z.ZodObject) =>
    z.object({ ...common, ...one.shape }).openapi(nameOf(one)),
  );
  return z.discriminatedUnion('type', [first, ...rest]).openapi('Event');
}

/** The schema of the events of the type `tool_result` is called `ToolResultEvent`. */
function nameOf({ shape }: z.ZodObject): string {
  const type = shape.type instanceof z.ZodLiteral ? String(shape.type.value) : '';
  return `${type.replace(/(?:^|[\W_])(\w)/g, (_, letter: string) => letter.toUpperCase())}Event`;
}

const SentEvent = z.object({
  id: z.string(),
  event: z.string().openapi({ description: 'Its `type`' }),
  data: z.string().openapi({ description: 'The event, as JSON' }),
});

const routeFor = (features: Feature[]) =>
  createRoute({
    method: 'get',
    path: '/v1/runs/{id}/events',
    summary: "Follow a run's events",
    description:
      'Server-sent events, or JSON with `Accept: application/json`. Leaving does not stop the run.',
    request: {
      params: RunParams,
      query: WaitQuery.extend({
        cursor: EventId,
        limit: z.coerce.number().int().min(1).max(1000).default(1000),
      }),
      headers: z.object({
        'last-event-id': z.string().optional().describe('The id of the last event that was received'),
        // A generated client sends no `Accept` of its own unless it is a parameter.
        accept: z.string().optional().openapi({ default: 'application/json' }),
      }),
    },
    responses: {
      200: {
        description: 'The events past the cursor or `Last-Event-ID`. The last is `done`',
        content: {
          'application/json': { schema: pageOf(eventView(features)) },
          'text/event-stream': { schema: SentEvent },
        },
      },
      ...problems,
    },
  });

export function eventRoutes(api: Api, features: Feature[]): void {
  api.openapi(routeFor(features), async (c) => {
    const { user } = c.var;
    const { id } = c.req.valid('param');
    const { cursor, limit, wait } = c.req.valid('query');
    const after = lastEventId(c.req.valid('header')['last-event-id']) ?? cursor ?? 0;

    const accept = c.req.header('accept') ?? '';
    if (accept.includes('text/event-stream') || !accept.includes('application/json')) {
      await requireRun(user, id);
      return stream(c, id, after);
    }

    if (wait > 0) {
      await holdOpen(c, wait, async (signal) => {
        for await (const _ of followEvents(user, id, after, signal)) return;
      });
    }
    const page = await readEvents(user, id, after);
    const items = page.events.slice(0, limit).map(view);
    const complete = page.ended && page.events.length <= limit;
    return c.json({ items, nextCursor: complete ? null : String(items.at(-1)?.id ?? after) }, 200);
  });
}

function lastEventId(header: string | undefined): number | undefined {
  const { success, data } = EventId.safeParse(header);
  if (success) return data;
  throw new Fault('invalid_request', 'last-event-id: must be the id of an event, which is a whole number.');
}

function stream(c: Context<ApiEnv>, runId: string, after: number): Response {
  const { user, maxHoldMs } = c.var;
  return streamSSE(c, (sse) =>
    withDeadline(c.req.raw.signal, maxHoldMs, async (signal, stop) => {
      user.log('info', 'stream.opened', { run: runId, after });
      sse.onAbort(stop);
      const keepAlive = setInterval(() => void sse.write(':\n\n'), KEEP_ALIVE_MS);
      try {
        for await (const batch of followEvents(user, runId, after, signal)) {
          for (const event of batch) {
            await sse.writeSSE({
              id: String(event.id),
              event: event.type,
              data: JSON.stringify(view(event)),
            });
          }
        }
      } catch (error) {
        // A stream that ends without `done` is resumed by the client, which then gets any lasting problem.
        user.log('warn', 'stream.broken', { run: runId, ...errorFields(error) });
      } finally {
        clearInterval(keepAlive);
      }
    }),
  );
}

function view(event: NumberedEvent) {
  return isDone(event) ? { ...event, run: viewRun(event.run) } : event;
}
