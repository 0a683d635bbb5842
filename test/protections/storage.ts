import type { Mutation } from './mutation.ts';

const OUTCOMES = 'test/http/message-outcomes.test.ts';

export const STORAGE: Mutation[] = [
  {
    failure: 'The receipts of a tainted turn have no label',
    file: 'lib/core/runs/message-outcome.ts',
    text: "trust === 'untrusted' ? trust : undefined",
    replacement: 'undefined',
    testFile: OUTCOMES,
    testName: 'receipts of a tainted turn',
  },
  {
    failure: 'A forget leaves the words in a receipt',
    file: 'lib/core/lifecycle/forget/scrub-outcomes.ts',
    text: 'receiptsLeft(outcome.receipts, isForgotten)',
    replacement: 'outcome.receipts',
    testFile: OUTCOMES,
    testName: 'a forget takes the words',
  },
];
