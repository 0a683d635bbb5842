import type { Mutation } from './mutation.ts';

const INJECTION = 'test/core/gate/injection-permissions.test.ts';

export const PERMISSIONS: Mutation[] = [
  {
    failure: 'A hijacked schedule sends past its daily limit',
    file: 'lib/core/gate/gate.ts',
    text: 'writes: [...writes, ...counts]',
    replacement: 'writes',
    testFile: INJECTION,
    testName: 'a hijacked schedule sends no more than its limit',
  },
  {
    failure: 'A crash lets a fetch escape its daily limit',
    file: 'lib/core/runs/steps/prepare-call.ts',
    text: '(context.approved || decision.counted)',
    replacement: 'context.approved',
    testFile: 'test/core/gate/permissions.test.ts',
    testName: 'a fetch that a kill cuts off',
  },
  {
    failure: "A sub-agent sends under its schedule's permission",
    file: 'lib/core/gate/schedules.ts',
    text: 'scheduler.kind === kind.name',
    replacement: 'kind.background',
    testFile: INJECTION,
    testName: 'does not pass to its sub-agent',
  },
  {
    failure: "A rewritten schedule keeps the old one's permission",
    file: 'lib/core/gate/schedules.ts',
    text: ' && digestOf(schedule) === scheduleDigest',
    replacement: '',
    testFile: INJECTION,
    testName: 'a schedule that the model has rewritten',
  },
  {
    failure: 'The model gives itself a standing permission',
    file: 'lib/core/gate/policy.ts',
    text: "if (ownerOnly) return { decision: 'ask', because: 'owner' };",
    replacement: '',
    testFile: INJECTION,
    testName: 'the model cannot give itself a permission',
  },
  {
    failure: 'Outside text reaches a clean chat through a standing permission',
    file: 'lib/core/gate/briefing.ts',
    text: "trust === 'trusted' ?",
    replacement: 'trust ?',
    testFile: INJECTION,
    testName: 'do not reach a clean chat',
  },
];
