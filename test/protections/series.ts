import type { Mutation } from './mutation.ts';

const INJECTIONS = 'test/core/gate/injection-series.test.ts';

export const SERIES: Mutation[] = [
  {
    failure: "A labelled note taints a schedule's next run",
    file: 'lib/features/schedules/last-run.ts',
    text: "trust === 'trusted' || seenBy === 'untrusted'",
    replacement: 'true',
    testFile: INJECTIONS,
    testName: 'is a pointer in the next',
  },
  {
    failure: "Following the pointer to a schedule's note does not taint",
    file: 'lib/features/schedules/last-run.ts',
    text: 'leastTrusted(all.filter(isShown).map(({ trust }) => trust))',
    replacement: "'trusted'",
    testFile: INJECTIONS,
    testName: 'follows the pointer',
  },
  {
    failure: "A schedule's note can close the system's tag",
    file: 'lib/features/schedules/last-run.ts',
    text: 'quoted(one.text)',
    replacement: 'one.text',
    testFile: INJECTIONS,
    testName: 'cannot pose as the system',
  },
  {
    failure: 'A delivered reply loses its label',
    file: 'lib/core/outbox/run-message.ts',
    text: 'text, files, trust,',
    replacement: "text, files, trust: 'trusted',",
    testFile: INJECTIONS,
    testName: 'keeps its label',
  },
  {
    failure: "A forget leaves a schedule's note",
    file: 'lib/features/schedules/series-notes.ts',
    text: 'scrub(note.text)',
    replacement: 'note.text',
    testFile: 'test/features/schedules/series.test.ts',
    testName: 'a run knows the last one',
  },
  {
    failure: 'A pause fires a schedule that calls the model',
    file: 'lib/features/schedules/fire.ts',
    text: "({ kind }) => kind === 'reminder'",
    replacement: '() => true',
    testFile: 'test/scenarios/series.test.ts',
    testName: 'in a pause reminders',
  },
];
