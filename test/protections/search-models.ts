import type { Mutation } from './mutation.ts';

export const SEARCH_MODELS: Mutation[] = [
  {
    failure: 'A registry can swap the model runtime for another program',
    file: 'lib/platform/local/npm-packages.ts',
    text: '=== pinned.integrity)',
    replacement: "!== '')",
    testFile: 'test/cli/onnx-runtime.test.ts',
    testName: 'differs from the pinned one',
  },
  {
    failure: 'Paid reranking goes on past a cap',
    file: 'lib/core/budget/reranking.ts',
    text: 'if (calls > 0 && (await obstacleTo(payer, account))) return false;',
    replacement: '',
    testFile: 'test/features/memory/paid-reranking.test.ts',
    testName: 'stop at WAKEFUL_USER_DAILY_USD',
  },
  {
    failure: 'A key in a query is sent to the reranker',
    file: 'lib/features/memory/search/rerank.ts',
    text: 'withoutCredentials(typed)',
    replacement: 'typed',
    testFile: 'test/features/memory/reranking.test.ts',
    testName: 'is given no key',
  },
];
