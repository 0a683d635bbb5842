import { filesOf, type Message, wordsOf } from '../../core/messages/message.ts';
import type { InboxItem } from '../../core/outbox/outbox.ts';
import { answerIn, follows, repliedTo } from '../../core/questions/question.ts';
import type { Contribution, WakeContext } from '../../core/runs/contexts.ts';
import { noticeEvent } from '../../core/runs/events.ts';
import { notes } from '../../core/runs/notes.ts';
import { type Run, requireRun } from '../../core/runs/run.ts';
import type { ToolContext, ToolResult } from '../../core/runs/tool.ts';
import { Fault } from '../../platform/fault.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { takeAnswer } from './answers.ts';
import { type Card, type Question, questionsOf } from './card.ts';
import type { Ledger } from './ledger.ts';
import { planToAskAgain } from './questions.ts';
import { seal } from './transact.ts';
import { shownText } from './wording.ts';

/** One message marks this many cards to be asked again, which is what fits in a step's transaction. */
const MAX_MARKED = 8;

const GOES_ON = 'The work goes on in the background once nothing else holds it. Do not do it here.';
const STILL_OPEN =
  'If this message answers one of the open questions in your briefing, pass it on: task, update, answered. If not, leave them open.';

/** A reply to a question's inbox item answers that question alone. No other message frees a card by itself. */
export async function hearMessage(ledger: Ledger, context: WakeContext): Promise<Contribution> {
  const asking = ledger.open.filter((card) => questionsOf(card).length > 0);
  if (context.kind.background || asking.length === 0 || answerIn(context) === undefined) return {};

  const item = await repliedTo(context.user, context, context.message.position);
  const card = asking.find(({ id }) => id === item?.taskId);
  const questions = card && item ? questionsOf(card).filter((one) => asks(item, one)) : [];
  if (card && questions.length > 0) {
    takeAnswer(ledger, card, { text: ownWords(context.message), by: 'user', questions });
    const text = `This reply has been passed to ${card.id} as its answer, and answers nothing else. ${GOES_ON}`;
    return { notes: [{ text, trust: 'trusted' }], writes: await seal(ledger) };
  }

  const passed = asking.filter((one) => questionsOf(one).some((question) => follows(question, context)));
  const unmarked = passed.filter(({ askAgainAt, askedAgain }) => askAgainAt === null && !askedAgain);
  for (const one of unmarked.slice(0, MAX_MARKED)) planToAskAgain(ledger, one);
  const mayAnswer = passed.length > 0 && isOpenToAny(item);
  return { notes: mayAnswer ? [{ text: STILL_OPEN, trust: 'trusted' }] : [], writes: await seal(ledger) };
}

/** Whether a message that replies to this item may answer any question. The brief lists them all. */
function isOpenToAny(item: InboxItem | undefined): boolean {
  return item === undefined || item.kind === 'brief';
}

/** An item of an earlier release names no question, and neither does the wait that it was sent for. */
function asks(item: InboxItem, { questionId, session, after }: Question): boolean {
  return (
    item.kind === 'question' &&
    item.questionId === questionId &&
    item.session === session &&
    item.position > after
  );
}

/**
 * Passes on what the owner wrote in this turn, as the answer that the model says it is. The model chooses only the
 * question. If it is tainted, so is the work that goes on, which then sends nothing without the owner.
 */
export async function passAnswer(
  ledger: Ledger,
  card: Card,
  numbers: number[] | undefined,
  context: ToolContext,
): Promise<Pick<ToolResult, 'content' | 'events'>> {
  if (context.kind.background)
    throw new Fault('invalid_request', 'answered: only the user can answer, in a chat.');
  const questions = chosen(card, numbers);
  if (questions.length === 0) return { content: 'It has no open question, so nothing was passed on.' };

  const runs = (await answeringRuns(context)).filter((run) => questions.every((one) => cameAfter(one, run)));
  if (runs.length === 0) {
    throw new Fault(
      'invalid_request',
      'answered: no message of this turn can be the answer. It must be the user’s own words, sent after the question, and not a reply to something else.',
    );
  }

  const by = `run:${context.runId}`;
  const text = runs.map(({ message }) => ownWords(message)).join('\n\n');
  takeAnswer(ledger, card, { text, by, questions, matched: true });
  ledger.change(card, {}, by, context.trust);
  const question = shownText(card, 'blockedBy', questions.map((one) => one.question).join(' '));
  return {
    content: `The user's own words were passed on as the answer. ${GOES_ON}`,
    events: [noticeEvent(context.words.notice('answer_passed', { question }))],
  };
}

function chosen(card: Card, numbers: number[] = []): Question[] {
  const all = questionsOf(card);
  if (all.length <= 1) return all;
  const questions = all.filter((_, index) => numbers.includes(index + 1));
  if (questions.length > 0) return questions;
  throw new Fault(
    'invalid_request',
    `questions: it has ${all.length}. Give the number of each that is answered.`,
  );
}

/** The runs of this turn whose messages the owner wrote, and not as a reply to one thing. */
async function answeringRuns(context: ToolContext): Promise<Run[]> {
  const { user, journal, runId } = context;
  const ids = journal.flatMap((entry) => (entry.kind === 'message' ? entry.message.id : []));
  const runs: Run[] = [];
  for (const id of ids.slice(Math.max(0, ids.indexOf(runId)))) {
    const { value: run } = await requireRun(user, id);
    if (answerIn(run) !== undefined && isOpenToAny(await repliedTo(user, context, run.position)))
      runs.push(run);
  }
  return runs;
}

function cameAfter({ session, after, askedAt = 0 }: Question, run: Run): boolean {
  return run.session === session ? run.position > after : run.createdAt >= askedAt;
}

function ownWords(message: Message): string {
  const paths = filesOf(message).map(({ path }) => path);
  return [withoutCredentials(wordsOf(message)), ...(paths.length > 0 ? [notes.attached(paths)] : [])].join(
    '\n',
  );
}
