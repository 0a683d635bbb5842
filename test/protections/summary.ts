const FILE = 'lib/features/memory/idle-summary.ts';
const TEST = 'test/core/gate/injection-summary.test.ts';

export const SUMMARY = [
  {
    failure: 'A tainted reply is laundered by the summary that is made in a pause',
    file: FILE,
    text: 'withPointers(ref, history)',
    replacement: 'history',
    testFile: TEST,
    testName: 'is given no tainted reply',
  },
  {
    failure: 'A tainted summary is laundered by the summary that is made in a pause',
    file: FILE,
    text: 'cleanSummary(latest.summary)',
    replacement: 'latest.summary',
    testFile: TEST,
    testName: 'is not given the tainted summary',
  },
  {
    failure: 'A forget leaves the summary that was made in a pause',
    file: 'lib/core/runs/summaries.ts',
    text: '{ drop: summariesOf }',
    replacement: "'no-words'",
    testFile: 'test/features/memory/small-epochs.test.ts',
    testName: 'a forget takes the summary',
  },
];
