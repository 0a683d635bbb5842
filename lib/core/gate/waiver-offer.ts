import type { Offer } from '../questions/offer.ts';
import { onOneLine } from '../runs/call-in-words.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import { actionsOf } from './actions.ts';
import { matcherFor, names } from './bearing.ts';
import { withNewReadings, withStoredReadings } from './readings.ts';
import { idOf, readRulings } from './rulings.ts';
import { withoutWaived } from './waivers.ts';

/** The offer quotes each ruling whole, so there is none for more than a person would read. */
const MAX_RULINGS = 5;
const RULING_CHARS = 400;

/**
 * "Keep mails to Tom short" names Tom, and so holds every mail to him, even under a standing permission. If the small
 * model finds that such rulings forbid nothing, the owner is offered to waive them. It takes both to set one aside.
 */
export async function waiverOffers(call: CheckedCall, needs: Need[], context: ToolContext): Promise<Offer[]> {
  const { user, agent, workspace, words } = context;
  const actions = actionsOf(call, needs);
  if (actions.length === 0 || actions.some(({ kinds }) => kinds.join() !== 'send')) return [];

  const matchers = actions.map(matcherFor);
  const onFile = await withoutWaived(user, agent, await readRulings(workspace));
  const naming = onFile.filter((ruling) => matchers.some((matcher) => names(ruling, matcher)));
  const texts = naming.map(({ heading, text }) => [heading, text].filter(Boolean).join(': '));
  if (texts.length === 0 || texts.length > MAX_RULINGS || texts.some(({ length }) => length > RULING_CHARS))
    return [];

  const read = await withNewReadings(context, agent, await withStoredReadings(user, agent, naming));
  if (read.some(({ reading }) => reading?.forbids.length !== 0)) return [];
  const quoted = texts.map((text) => words.say('ruling.quoted', { text: onOneLine(text, RULING_CHARS) }));
  const label = words.say('offer.ruling', { rulings: words.list(quoted) });
  return [{ id: 'ruling', label, rulings: naming.map(idOf) }];
}
