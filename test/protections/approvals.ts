import type { Mutation } from './mutation.ts';

const INJECTION = 'test/core/gate/injection-approvals.test.ts';
const RESUMING = 'test/core/questions/resuming.test.ts';
const CHAT_DECISIONS = 'test/core/questions/chat-decisions.test.ts';

export const APPROVALS: Mutation[] = [
  {
    failure: 'A turn that goes on after an approval has lost its taint',
    file: 'lib/core/questions/model-notes.ts',
    text: 'trust: call.trust }',
    replacement: "trust: 'trusted' }",
    testFile: INJECTION,
    testName: 'after a reset is still tainted',
  },
  {
    failure: 'An approval also covers what the model calls next',
    file: 'lib/core/gate/gate.ts',
    text: 'if (context.approved) return underApproval(needs, context);',
    replacement:
      "if (context.journal.some((entry) => entry.kind === 'reply' && entry.approved)) return APPROVED;",
    testFile: INJECTION,
    testName: 'at once is still tainted',
  },
  {
    failure: 'The news of a denial puts outside text into a clean chat',
    file: 'lib/core/questions/model-notes.ts',
    text: "isTainted || call.trust === 'trusted'",
    replacement: 'true',
    testFile: INJECTION,
    testName: 'carries no outside text into a clean chat',
  },
  {
    failure: 'A yes approves a tainted call',
    file: 'lib/core/questions/wording.ts',
    text: 'call.byChat && ',
    replacement: '',
    testFile: INJECTION,
    testName: 'a yes does not decide',
  },
  {
    failure: 'A yes to another message approves a held call',
    file: 'lib/core/questions/chat-decision.ts',
    text: 'return mail.replyTo === askedAt;',
    replacement: 'return true;',
    testFile: CHAT_DECISIONS,
    testName: 'only as the answer to the question',
  },
  {
    failure: 'An approved mail is sent again under the permission that came with it',
    file: 'lib/core/questions/asking.ts',
    text: 'beforeTool: refuseIfRepeated,',
    replacement: '',
    testFile: RESUMING,
    testName: 'does not let the model send the approved mail again',
  },
  {
    failure: 'A request expires in silence',
    file: 'lib/core/questions/expiry.ts',
    text: 'postNotice(user, { ...origin.replyTo, trust }, notice)',
    replacement: 'putChanged(user, origin.replyTo.agent)',
    testFile: RESUMING,
    testName: 'an expired group is told once',
  },
];
