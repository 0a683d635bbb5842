import type { Mutation } from './mutation.ts';

const file = 'lib/features/brief/by-model.ts';
const testFile = 'test/core/gate/injection-brief.test.ts';

export const BRIEF: Mutation[] = [
  {
    failure: "The model's brief takes the place of what is due",
    file,
    text: '...(facts ? [facts] : [])',
    replacement: '...(facts && !written ? [facts] : [])',
    testFile,
    testName: 'a mail cannot make the brief hide',
  },
  {
    failure: "The brief's run can close a task and send messages",
    file,
    text: "effect === 'read' || gateway",
    replacement: 'Boolean(effect) || gateway',
    testFile,
    testName: 'a mail cannot make the brief hide',
  },
  {
    failure: "The brief's facts lose their label",
    file,
    text: "facts?.trust ?? 'trusted'",
    replacement: "'trusted'",
    testFile,
    testName: 'a labelled title among the facts',
  },
];
