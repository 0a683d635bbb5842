import { wordsFor } from '../../core/accounts/profile.ts';
import { type OutboxDraft, post } from '../../core/outbox/outbox.ts';
import { pendingFromNow } from '../../core/questions/question.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { HOUR } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Card, type Question, questionsOf } from './card.ts';
import { labelOf } from './labels.ts';
import type { Ledger } from './ledger.ts';

const ASK_AGAIN_MS = 4 * HOUR;

export async function newQuestion(user: UserScope, place: SessionRef, question: string): Promise<Question> {
  const pending = await pendingFromNow(user, place);
  return { kind: 'answer', question, questionId: user.newId(), askedAt: user.clock.now(), ...pending };
}

/** Each question is an inbox item of its own, so that a reply can answer it alone. */
export async function postQuestions(
  ledger: Ledger,
  card: Card,
  questions: Question[],
  about: Pick<OutboxDraft, 'runId' | 'wanted'> = {},
): Promise<void> {
  if (questions.length === 0) return;
  const { user, agent } = ledger;
  const words = await wordsFor(user);
  const key = card.askedAgain ? 'task.question_again' : 'task.question';
  const trust = labelOf(card, 'title', 'blockedBy');
  for (const { question, questionId, session } of questions) {
    const text = words.say(key, { title: card.title, question });
    ledger.also(
      post(user, { agent, session, kind: 'question', text, trust, taskId: card.id, questionId, ...about }),
    );
  }
}

/** The owner may believe that a message has answered, though no model passed it on. So an open question is put again. */
export function planToAskAgain(ledger: Ledger, card: Card): void {
  ledger.change(card, { askAgainAt: ledger.user.clock.now() + ASK_AGAIN_MS }, 'system');
}

/** When the card's questions are next put to the owner, if they will be. That happens once. */
export function askAgainAt(card: Card): number | undefined {
  return questionsOf(card).length > 0 ? (card.askAgainAt ?? undefined) : undefined;
}

export async function askAgain(ledger: Ledger, room: number): Promise<void> {
  for (const card of ledger.open) {
    const at = askAgainAt(card);
    if (at === undefined || at > ledger.user.clock.now() || ledger.size >= room) continue;
    const marked = ledger.change(card, { askAgainAt: null, askedAgain: true }, 'system');
    await postQuestions(ledger, marked, questionsOf(card));
  }
}
