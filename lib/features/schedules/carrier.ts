import { isDeepStrictEqual } from 'node:util';
import { readTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import {
  type Arrival,
  arrive,
  type Carrier,
  type RecordOptions,
  wasImportedAs,
} from '../../core/lifecycle/carrier.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { MAIN_SESSION } from '../../core/runs/sessions.ts';
import { iso, MINUTE } from '../../platform/clock.ts';
import { keepingGrants } from './allowing.ts';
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

  take: (place, item, options) => arrive(place, options, () => arrivalOf(place, item, options)),
};

/** Some stored schedules of OpenClaw's announced jobs end with this line, which `deliver` stands in for. */
const ASKS_FOR_A_MESSAGE = '\n\nSend me the result as a message, unless it is empty or NO_REPLY.';
const NOW_DELIVERS = 'Its final reply now comes to you as a message.';

async function arrivalOf(
  place: AgentContext,
  item: PortableSchedule,
  { enable, overwrite }: RecordOptions,
): Promise<Arrival<unknown>> {
  const { user, agent } = place;
  const id = `schedule/${item.id}`;
  const [stored, { timezone: zone }] = await Promise.all([
    findSchedule(user, agent, item.id),
    readProfile(user),
  ]);
  const here = stored?.value;
  const build = (enabled?: boolean) =>
    scheduleFor(item, here, { agent, zone, now: user.clock.now(), enable, enabled });

  // To pause or resume a schedule is not to edit it. It is compared as it was imported, and stays as the owner left it.
  const asImported = here && { ...here, enabled: !here.enabled };
  const isSwitched =
    asImported &&
    !overwrite &&
    !isDeepStrictEqual(changeable(here), changeable(build(here.enabled))) &&
    (await wasImportedAs(place, id, changeable(asImported)));
  const schedule = build(isSwitched ? here.enabled : undefined);

  return {
    id,
    here: here && changeable(isSwitched ? asImported : here),
    incoming: changeable(isSwitched ? { ...schedule, enabled: asImported.enabled } : schedule),
    mended: schedule.deliver && !here?.deliver ? NOW_DELIVERS : undefined,
    async writes() {
      if (!here) await assertRoom(user, agent);
      // Any other new text pauses the standing permissions, which were given for the old one.
      const isSameWork = schedule.deliver && here?.text === schedule.text + ASKS_FOR_A_MESSAGE;
      return [
        ...(await saving(user, schedule, stored)),
        ...(isSameWork ? await keepingGrants(user, here, schedule) : []),
      ];
    },
  };
}

interface Landing {
  agent: string;
  zone: string;
  now: number;
  /** The import lets schedules run. */
  enable: boolean;
  /** The owner's own choice, which holds whatever the import says. */
  enabled: boolean | undefined;
}

/** The schedule that an item makes. It keeps all that has happened to the one that is here. */
function scheduleFor(item: PortableSchedule, here: Schedule | undefined, landing: Landing): Schedule {
  const { agent, zone, now } = landing;
  const { id, trust = 'trusted', createdAt, lastRunAt: ranThere = null, ...fields } = item;
  const timing = timingOf(item, here, now, zone);
  const isOver = nextOccurrence(timing, now, zone) === undefined;
  // A schedule that is enabled here stays enabled. A one-off that has run stays among the spent ones.
  const runs = here?.enabled === true || (isOver ? ranThere !== null : landing.enable);
  const enabled = landing.enabled ?? (runs && fields.enabled !== false);
  const origin = { id, agent, session: MAIN_SESSION, trust, createdBy: null };
  const built = buildSchedule({ ...fields, enabled }, origin, { timing, zone, now });
  if (!here) return { ...built, createdAt: createdAt ?? now, lastRunAt: ranThere };

  const { labels: _, links: __, ...kept } = here;
  const { active, occurrences, failures, restUntil } = here;
  const isStillArmed =
    enabled === here.enabled &&
    zone === here.zone &&
    isDeepStrictEqual(partsOf(timing), partsOf(here.timing));
  return {
    ...{ ...kept, ...built, active, occurrences, failures, restUntil },
    createdAt: createdAt ?? here.createdAt,
    lastRunAt: here.lastRunAt ?? ranThere,
    nextRunAt: isStillArmed ? here.nextRunAt : built.nextRunAt,
  };
}

const partsOf = (timing: Timing) => Object.entries(timing).sort();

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
  return [name, partsOf(timing), kind, text, enabled, session, lateMs, ...options];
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
