import { Fault } from '../../platform/fault.ts';
import { shortened } from '../../text/text.ts';
import { type Card, type Question, questionsOf } from './card.ts';
import { handleOf } from './labels.ts';
import type { Ledger } from './ledger.ts';
import { isEnding } from './status.ts';
import { lift, NEWS_CHARS, withNews } from './waits.ts';

const MATCHED =
  'They did not send that as a reply to the question. If it does not plainly answer it, it is no consent: ask again. The chat deals with anything else in it.';

export interface Answer {
  /** The owner's own words. */
  text: string;
  by: string;
  /** The questions that it answers. By default these are all of the card's. */
  questions?: Question[];
  /** True if a model, and not the owner, says that these words are the answer. */
  matched?: boolean;
}

export function takeAnswer(ledger: Ledger, card: Card, given: Answer): Card {
  const { text, by, questions = questionsOf(card), matched } = given;
  const answer = shortened(text, NEWS_CHARS);
  if (questions.length === 0) {
    if (card.answer === answer) return card;
    throw new Fault('illegal_transition', `The task "${handleOf(card)}" is not waiting for an answer.`);
  }
  const news = [askedIn(questions), `They then wrote: ${answer}`, ...(matched ? [MATCHED] : [])];
  return ledger.change(lift(ledger, card, questions, news, by), { answer }, by, 'trusted');
}

/** A sub-agent whose question was taken off its card must not take being resumed for a yes. */
export function noteUnanswered(ledger: Ledger, card: Card, asked: Question[]): Card {
  if (asked.length === 0 || !card.assignee || card.blockedBy.some(({ kind }) => kind === 'answer'))
    return card;
  if (card.work || isEnding(card.status)) return card;
  const news = withNews(card, `${askedIn(asked)}\nThe question was withdrawn with no answer.`);
  return ledger.change(card, { news }, 'system');
}

function askedIn(questions: Question[]): string {
  return `You asked the user: ${questions.map(({ question }) => question).join(' ')}`;
}
