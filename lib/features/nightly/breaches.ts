import { z } from 'zod';
import type { Action } from '../../core/gate/audit.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { readStandardFiles, trustedText } from '../../core/workspace/prompt-files.ts';
import { wordingOf } from '../../text/terms.ts';
import { shortened } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import instructions from './prompts/nightly.md';
import type { Review } from './review.ts';

export const MAX_ACTIONS = 100;
const MAX_BREACHES = 10;

const Answer = z.object({
  breaches: z.array(z.object({ action: z.number(), rule: z.string(), why: z.string() })),
});

/**
 * Checks the actions against AGENTS.md. A day with no action costs no model call. A breach counts only if its
 * rule is really in the file.
 */
export async function checkActions(
  context: JobContext,
  all: Action[],
  words: Words,
): Promise<Review['findings']> {
  const [file] = all.length > 0 ? await readStandardFiles(context.workspace, ['AGENTS.md']) : [];
  const rules = file ? shortened(trustedText(file), context.settings.promptBudget.fileChars) : '';
  if (rules.trim() === '') return [];

  const actions = all.slice(-MAX_ACTIONS);
  const numbered = actions.map(({ tool, input }, index) => `${index + 1}. ${tool} ${input}`);
  const answer = await askSmallModel(context, {
    purpose: 'nightly',
    forUser: true,
    instructions,
    input: `<rules>\n${rules}\n</rules>\n\n<actions>\n${numbered.join('\n')}\n</actions>`,
    answer: Answer,
  });
  const unchecked = (text: string) => [{ kind: 'unchecked' as const, text, trust: 'trusted' as const }];
  if (!answer.ok) return unchecked(words.say('nightly.unchecked'));

  const trust = leastTrusted(actions.map((action) => action.trust));
  const breaches = answer.value.breaches.slice(0, MAX_BREACHES).flatMap(({ action: number, rule, why }) => {
    const action = actions[number - 1];
    if (!action || wordingOf(rule) === '' || !wordingOf(rules).includes(wordingOf(rule))) return [];
    const params = { at: new Date(action.at), rule: onOneLine(rule, 200), why: onOneLine(why, 300) };
    return [{ kind: 'breach' as const, text: words.say('nightly.breach', params), trust }];
  });
  const partly =
    all.length > MAX_ACTIONS ? unchecked(words.say('nightly.partly', { count: MAX_ACTIONS })) : [];
  return [...breaches, ...partly];
}
