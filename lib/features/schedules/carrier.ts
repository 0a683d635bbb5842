import { readTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { arrive, type Carrier } from '../../core/lifecycle/carrier.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { iso, MINUTE } from '../../platform/clock.ts';
import { assertRoom, buildSchedule } from './edit.ts';
import { PortableSchedule } from './portable.ts';
import { type Schedule, ScheduleRecord, schedulesOf } from './schedule.ts';
import { findSchedule, saving } from './store.ts';
import { nextOccurrence, readTiming, type Timing } from './timing.ts';

export const scheduleCarrier: Carrier<PortableSchedule> = {
  shape: PortableSchedule,

  async *all({ user, agent }, after) {
    const prefix = schedulesOf(agent);
    for await (const { key, value } of user.records.each(ScheduleRecord, prefix, after && prefix + after))
      yield { position: key.slice(prefix.length), item: toPortable(value) };
  },

  take: (place, item, options) =>
    arrive(place, options, async () => {
      const { user, agent } = place;
      const { id, trust = 'trusted', createdAt, lastRunAt = null, ...fields } = item;
      const [stored, { timezone: zone }] = await Promise.all([
        findSchedule(user, agent, id),
        readProfile(user),
      ]);
      const now = user.clock.now();
      const timing = timingOf(item, stored?.value, now, zone);
      const isOver = nextOccurrence(timing, now, zone) === undefined;

      // A schedule that is enabled here stays enabled. A one-off that has run stays among the spent ones.
      const runs = isOver ? lastRunAt !== null : options.enable || stored?.value.enabled === true;
      const origin = { id, agent, session: MAIN_SESSION, trust, createdBy: null };
      const built = buildSchedule({ ...fields, enabled: runs && fields.enabled !== false }, origin, {
        timing,
        zone,
        now,
      });
      const { active = null, occurrences = 0 } = stored?.value ?? {};
      const schedule = { ...built, createdAt: createdAt ?? now, lastRunAt, active, occurrences };

      return {
        id: `schedule/${id}`,
        here: stored && changeable(stored.value),
        incoming: changeable(schedule),
        async writes() {
          if (!stored) await assertRoom(user, agent);
          return saving(user, schedule, stored);
        },
      };
    }),
};

/** A time that has passed is refused, unless this is an export's record of it. */
function timingOf(
  { schedule, createdAt }: PortableSchedule,
  here: Schedule | undefined,
  now: number,
  zone: string,
): Timing {
  if (schedule.kind === 'at' && (createdAt !== undefined || here))
    return { kind: 'at', at: readTime('schedule.at', schedule.at, schedule.tz ?? zone, '09:00') };
  const anchor = here?.timing.kind === 'every' ? here.timing.anchorMs : now;
  return readTiming(schedule, schedule.kind === 'every' ? anchor : now, zone);
}

/** A schedule without run options gives the list that it always has, because earlier imports are known by its digest. */
function changeable({ name, timing, kind, text, enabled, session, lateMs, watch, deliver, model }: Schedule) {
  const options = watch || deliver || model ? [{ watch, deliver, model }] : [];
  return [name, Object.entries(timing).sort(), kind, text, enabled, session, lateMs, ...options];
}

function toPortable(schedule: Schedule): PortableSchedule {
  const { id, name, timing, kind, text, enabled, session, lateMs, trust, createdAt, lastRunAt } = schedule;
  const when = timing.kind === 'at' ? { kind: timing.kind, at: iso(timing.at) } : timing;
  return {
    id,
    name,
    schedule: when,
    [kind]: text,
    ...{ watch: schedule.watch, deliver: schedule.deliver, model: schedule.model },
    enabled,
    session,
    lateMinutes: lateMs / MINUTE,
    trust,
    createdAt,
    lastRunAt,
  };
}
