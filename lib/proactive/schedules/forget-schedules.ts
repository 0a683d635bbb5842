import { withoutMarks } from '../../erasure/scrub.ts';
import { recordScrub } from '../../runs/record-scrub.ts';
import { nameFor, ScheduleRecord, schedulesOf } from './schedule.ts';

/** A schedule goes on with what is left of its text. If nothing is, it is removed. */
export const scheduleScrub = recordScrub({
  kind: 'schedule',
  type: ScheduleRecord,
  prefix: schedulesOf,
  identify: ({ id, name }) => ({ where: id, title: name }),
  sessionOf: ({ createdBy, session }) => (createdBy === null ? undefined : session),
  scrub(schedule, scrub) {
    const marked = scrub(schedule.text);
    const text = marked === schedule.text ? marked : withoutMarks(marked);
    if (text === '') return undefined;
    const isRenamed = schedule.name === nameFor(schedule.text) || scrub(schedule.name) !== schedule.name;
    return { ...schedule, text, name: isRenamed ? nameFor(text) : schedule.name };
  },
});
