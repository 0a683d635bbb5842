import type { Mutation } from './mutation.ts';

export const OPERATOR: Mutation[] = [
  {
    failure: "A conversation that is under way keeps the operator's old rules",
    file: 'lib/core/runs/steps/admit.ts',
    text: 'hasOtherRules(lease.journal, lease.user)',
    replacement: 'false',
    testFile: 'test/core/profile.test.ts',
    testName: 'the rules lead every run',
  },
  {
    failure: "A user's token opens the admin API",
    file: 'lib/features/admin-api/key.ts',
    text: 'isSameSecret(given, key)',
    replacement: 'true',
    testFile: 'test/features/admin-api/admin-api.test.ts',
    testName: 'nothing else opens one',
  },
  {
    failure: 'An old token brings back the plan that a user has left',
    file: 'lib/core/accounts/plans.ts',
    text: 'issuedAt < choice.claimedAt || ',
    replacement: '',
    testFile: 'test/features/admin-api/admin-api.test.ts',
    testName: 'an older token does not undo it',
  },
  {
    failure: "A user's own connector is told who they are, under the tenant's key",
    file: 'lib/features/mcp/session.ts',
    text: 'this.#connector.managed ? namingUser(',
    replacement: 'true ? namingUser(',
    testFile: 'test/features/mcp/tenant-connectors.test.ts',
    testName: 'is not vouched for',
  },
  {
    failure: "Slack's webhook takes a request that is replayed",
    file: 'lib/channels/slack/routes.ts',
    text: '!key || !isFresh',
    replacement: '!key',
    testFile: 'test/channels/slack.test.ts',
    testName: 'over five minutes old',
  },
];
