import type { Mutation } from './mutation.ts';

const INJECTION = 'test/core/gate/injection-seams.test.ts';

export const SEAMS: Mutation[] = [
  {
    failure: "A reader is told the owner's answer to a task's question",
    file: 'lib/features/web/brief.ts',
    text: 'kind.background ? beforeNews(text) : text',
    replacement: 'text',
    testFile: INJECTION,
    testName: 'is told its task',
  },
  {
    failure: 'An approval passes to another card of the same name',
    file: 'lib/core/gate/diffs.ts',
    text: '...(subject === undefined ? [] : [subject]),',
    replacement: '',
    testFile: INJECTION,
    testName: 'does not pass to another card',
  },
  {
    failure: 'A compaction puts a tainted reply back into a clean context',
    file: 'lib/core/runs/steps/compact.ts',
    text: 'withPointers(ref, said)',
    replacement: 'said',
    testFile: INJECTION,
    testName: 'keeps the pointers',
  },
  {
    failure: 'The nightly repair copies a forwarded message into the handoff',
    file: 'lib/core/runs/handoff-requests.ts',
    text: "one.trust === 'trusted'",
    replacement: 'true',
    testFile: INJECTION,
    testName: 'is not rebuilt with a forwarded message',
  },
];
