import { backAt, GRACE_MS, timesOf } from './schedules.ts';

/** Each change of a watched page is reported once, and a page that has not changed starts no run. */
export function* checkWatches(
  { schedules, changes, settings },
  { occurrences, inbox },
  { endedAt, outages },
) {
  for (const schedule of schedules.filter(({ watch }) => watch)) {
    const history = occurrences[schedule.id] ?? [];
    const lastSoundCheck = timesOf(schedule, settings.timezone, endedAt - GRACE_MS).findLast(
      (due) => !history.some((entry) => spoils(entry, due, schedule, outages)),
    );
    for (const { tag, at } of changes) {
      const reports = inbox.filter(({ text }) => text.includes(`Saw ${tag}.`));
      if (reports.length > 1) yield `the change ${tag} was reported ${reports.length} times`;
      if (reports.length === 0 && at <= lastSoundCheck) yield `the change ${tag} is lost`;
    }
    yield* checkRuns(history, changes);
  }
}

/** Whether the history shows that the check of this time was missed, or that its run failed. */
function spoils({ status, scheduledAt, at, count }, due, { schedule }, outages) {
  const [first, came] = [Date.parse(scheduledAt), Date.parse(at)];
  if (status === 'missed') return due >= first && due < first + count * schedule.everyMs;
  return status === 'failed' && came >= due && came <= backAt(due, outages) + GRACE_MS;
}

/** Once a run has succeeded, the next needs a change since then. */
function* checkRuns(history, changes) {
  let handled;
  for (const { status, scheduledAt, at } of history.filter(({ status }) => status !== 'missed')) {
    const isNew = (change) => change.at > handled && change.at <= Date.parse(at);
    if (handled && !changes.some(isNew)) yield `an unchanged page started a run at ${at}`;
    if (status === 'succeeded') handled = Date.parse(scheduledAt);
    else if (status !== 'failed') yield `the watch's run of ${scheduledAt} is ${status}`;
  }
}
