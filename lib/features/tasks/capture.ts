import { z } from 'zod';
import { parseTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { wordsOf } from '../../core/messages/message.ts';
import { DAY } from '../../platform/clock.ts';
import { oneLine } from '../../text/note-lines.ts';
import { keyTermsOf, overlap } from '../../text/terms.ts';
import { shortened, slice } from '../../text/text.ts';
import { wordsIn } from '../../text/words.ts';
import type { Extractor } from '../memory/index.ts';
import { type Card, END_OF_DAY, MAX_TITLE_CHARS } from './card.ts';
import { createCard, theOwner } from './edit.ts';
import { MAX_GOAL_CHARS } from './fields.ts';
import { labelOf } from './labels.ts';
import { Ledger } from './ledger.ts';
import instructions from './prompts/capture.md';
import { seal } from './transact.ts';
import { checkAgainst } from './unfinished.ts';

const MAX_PROPOSED = 100;
const MAX_CAPTURED = 8;
const MAX_KNOWN = 50;

/** Two titles that share this much of their words name the same task. */
const SAME_TASK = 0.6;

const CapturedTask = z.object({
  title: z.string(),
  goal: z.string(),
  deadline: z.string(),
  leftOver: z.boolean().default(false),
});

/** The open cards, and those that ended so lately that the conversation may have been about them. */
function onFile({ open, recent, user }: Ledger): Card[] {
  return [...open, ...recent.filter(({ endedAt }) => user.clock.now() - (endedAt ?? 0) < 2 * DAY)];
}

/**
 * Makes the cards that the model did not. The flush takes each message once, and commits these with its own
 * progress.
 */
export const capture: Extractor<z.infer<typeof CapturedTask>> = {
  field: 'tasks',
  instructions,
  item: CapturedTask,

  async known({ user, agent }) {
    const cards = onFile(await Ledger.read(user, agent)).filter(
      (card) => labelOf(card, 'title') === 'trusted',
    );
    return cards
      .slice(-MAX_KNOWN)
      .map(({ title, status }) => `- ${oneLine(title)} (${status})`)
      .join('\n');
  },

  async file(items, { user, agent, session, messages, handled }) {
    const [ledger, profile] = await Promise.all([Ledger.read(user, agent), readProfile(user)]);
    const userMessages = messages.filter(({ author }) => author === 'user');
    const userTerms = keyTermsOf(userMessages.map(wordsOf).join('\n'));
    const byModel = [...ledger.open, ...ledger.recent].filter(({ createdBy }) =>
      userMessages.some(({ runId }) => runId === createdBy),
    );
    const owner = theOwner(ledger);
    const editor = { ...owner, by: 'flush', origin: { ...owner.origin, replyTo: { agent, session } } };
    const workLeftOn = checkAgainst(handled);

    let made = 0;
    for (const { title, goal, deadline, leftOver } of items.slice(0, MAX_PROPOSED)) {
      const [terms, allTerms] = [keyTermsOf(title), keyTermsOf(`${title} ${goal}`)];
      const grounded = terms.size > 0 && overlap(userTerms, allTerms) > 0;
      const modelMadeCard = byModel.some((card) => sharedShare(terms, card) >= 0.5);
      const known = onFile(ledger).some((card) => overlap(terms, keyTermsOf(card.title)) >= SAME_TASK);
      const dueAt = parseTime(deadline, profile.timezone, END_OF_DAY) ?? null;
      const workLeft = workLeftOn({
        terms: allTerms,
        isForLater: (dueAt ?? 0) > user.clock.now(),
        isLeftOver: leftOver,
      });
      // With the ledger full, the day's note still has the request.
      if (!grounded || modelMadeCard || known || ledger.isFull || workLeft === 'handled') continue;
      const fields = {
        title: slice(oneLine(title), 0, MAX_TITLE_CHARS),
        goal: shortened(goal, MAX_GOAL_CHARS),
        ...(workLeft === 'unsure' && {
          blockedBy: { question: wordsIn(profile).say('capture.still_to_do') },
        }),
      };
      await createCard(ledger, fields, editor, { inferred: true, dueAt });
      if (++made === MAX_CAPTURED) break;
    }
    return seal(ledger);
  },
};

/** The model's own card for the conversation may have the title's words in its goal. */
function sharedShare(terms: Set<string>, { title, goal }: Card): number {
  const own = keyTermsOf(`${title} ${goal}`);
  return [...terms].filter((term) => own.has(term)).length / Math.max(1, terms.size);
}
