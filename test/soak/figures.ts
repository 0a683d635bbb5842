import { excusesIn, isNotice } from './checks/channels.ts';

const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

/** What a soak came to. A zero among them means that it proved nothing about that. */
export function figuresOf({ counts, samples, diaries }, outcomes) {
  const all = (read) => outcomes.flatMap(read);
  const runs = all(({ runs }) => Object.values(runs));
  const occurrences = all(({ occurrences }) => Object.values(occurrences).flat());
  const excuses = diaries.flatMap(({ chat }) => excusesIn(chat));
  const course = (measure) =>
    [1 / 9, 5 / 9, 1]
      .map((share) => megabytes(samples[Math.ceil(samples.length * share) - 1][measure]))
      .join(' ');
  return {
    ...counts,
    messages: runs.length,
    steered: runs.filter(({ joined }) => joined).length,
    tainted: runs.filter(({ trust }) => trust === 'untrusted').length,
    failed: runs.filter(({ error }) => error).length,
    overBudget: runs.filter(({ error }) => error?.code === 'budget_reached').length,
    occurrences: occurrences.reduce((sum, { count }) => sum + count, 0),
    missed: occurrences.reduce((sum, { status, count }) => sum + (status === 'missed' ? count : 0), 0),
    tasks: all(({ tasks }) => tasks).length,
    alerts: all(({ inbox }) => inbox.filter(({ text }) => text.startsWith('Alert'))).length,
    commands: diaries.flatMap(({ commands }) => commands.filter(({ acknowledged }) => acknowledged)).length,
    changes: diaries.flatMap(({ changes }) => changes).length,
    changesReported: all(({ inbox }) => inbox.flatMap(({ text }) => text.match(/Saw zq/g) ?? [])).length,
    sentToChats: diaries.flatMap(({ chat }) => chat.filter(({ arrived }) => arrived)).length,
    unsureNotices: excuses.filter((one) => one.arrived && isNotice(one)).length,
    retriesUsedUp: excuses.filter(({ arrived }) => !arrived).length,
    longestMemory: Math.max(...all(({ files }) => files['MEMORY.md'].length)),
    diskMb: course('diskBytes'),
    heapMb: course('heapBytes'),
    residentMb: course('residentBytes'),
  };
}
