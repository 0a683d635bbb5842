import { z } from 'zod';
import { Id, Time } from '../../core/lifecycle/portable-fields.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ScheduleFields } from './fields.ts';
import { TimingInput } from './timing.ts';

export const PortableSchedule = z.object({
  id: Id,
  ...ScheduleFields.shape,
  schedule: TimingInput,
  trust: Trust.optional(),
  /** Only an exported schedule has `createdAt` and `lastRunAt`. */
  createdAt: Time.optional(),
  lastRunAt: Time.nullable().optional(),
});
export type PortableSchedule = z.output<typeof PortableSchedule>;
