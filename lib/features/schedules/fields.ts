import { z } from 'zod';
import { SessionId } from '../../core/runs/sessions.ts';
import { Fault } from '../../platform/fault.ts';
import { withoutSilence } from '../../text/silence.ts';
import { type Schedule, Watch } from './schedule.ts';
import { TimingInput } from './timing.ts';

const Text = z.string().max(20_000).regex(/\S/, 'must not be empty');

/** What the API, an import or the `cron` tool may set on a schedule. */
export const ScheduleFields = z
  .strictObject({
    name: z.string().trim().min(1).max(200),
    schedule: TimingInput,
    message: Text,
    reminder: Text,
    watch: z.strictObject({ ...Watch.shape, tool: z.string().min(1).max(200) }).nullable(),
    deliver: z.literal('reply').nullable(),
    model: z.literal('small').nullable(),
    enabled: z.boolean(),
    session: SessionId,
    lateMinutes: z.number().int().min(10).max(10_080),
  })
  .partial();
export type ScheduleFields = z.infer<typeof ScheduleFields>;

export function payloadOf({
  message,
  reminder,
}: ScheduleFields): Pick<Schedule, 'kind' | 'text'> | undefined {
  if (message !== undefined && reminder !== undefined)
    throw new Fault('invalid_request', 'Give a message or a reminder, not both.');
  if (reminder === undefined) return message === undefined ? undefined : { kind: 'message', text: message };
  if (withoutSilence(reminder) === '')
    throw new Fault(
      'invalid_request',
      'reminder: that is the word for saying nothing, and would never be shown.',
    );
  return { kind: 'reminder', text: reminder };
}

const RUN_OPTIONS = ['watch', 'deliver', 'model'] as const;
type RunOptions = Pick<Schedule, (typeof RUN_OPTIONS)[number]>;

/** A null takes an option away. A reminder starts no run, so it has none. */
export function runOptionsOf(
  kind: Schedule['kind'],
  fields: ScheduleFields,
  before: RunOptions = {},
): RunOptions {
  const stray = kind === 'reminder' && RUN_OPTIONS.find((option) => fields[option]);
  if (stray) throw new Fault('invalid_request', `${stray}: it goes with a message, not with a reminder.`);
  const { watch, deliver, model }: ScheduleFields = kind === 'reminder' ? {} : { ...before, ...fields };
  return { watch: watch ?? undefined, deliver: deliver ?? undefined, model: model ?? undefined };
}
