import { ports, type UserScope } from '../../platform/user-scope.ts';
import { type Journal, openingOf } from './journal.ts';
import preface from './prompts/operator.md';

const START = '<operator_rules>';

/** What leads the prompt of every run. It is empty if the operator has no rules. */
export function operatorRules(user: UserScope): string {
  const { rules } = ports.profile(user);
  return rules && `${START}\n${preface}\n${rules}\n</operator_rules>\n\n`;
}

/** An epoch keeps the prompt that it opened with, so it must end when a deployment changes the rules. */
export function hasOtherRules(journal: Journal, user: UserScope): boolean {
  const [[lead = ''], now] = [openingOf(journal).system, operatorRules(user)];
  return now === '' ? lead.startsWith(START) : !lead.startsWith(now);
}
