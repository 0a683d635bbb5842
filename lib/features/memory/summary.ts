import { z } from 'zod';
import type { CompactContext } from '../../core/runs/contexts.ts';
import { askSmallModel, type Caller } from '../../core/runs/small-model.ts';
import { shortened, slice } from '../../text/text.ts';
import instructions from './prompts/summary.md';

const MAX_SUMMARY_CHARS = 12_000;
const LEAST_PART_CHARS = 2000;

/** Each call reads about this many characters for each token of the context's limit. */
const PART_CHARS_PER_TOKEN = 1.5;
const MAX_PART_CHARS = 200_000;

const Summary = z.object({ summary: z.string().regex(/\S/) });

/** Folds the conversation into its summary, a part at a time. Returns undefined unless every part was included. */
export async function summarise(
  context: Caller & Pick<CompactContext, 'earlier' | 'passages'>,
): Promise<string | undefined> {
  const { contextTokens } = context.settings;
  const text = context.passages.join('\n\n');
  let summary = context.earlier ?? '';
  let partChars = Math.min(contextTokens * PART_CHARS_PER_TOKEN, MAX_PART_CHARS);
  for (let start = 0; start < text.length; ) {
    const part = slice(text, start, start + partChars) || text.slice(start);
    const input = `<summary>\n${summary}\n</summary>\n\n<conversation>\n${part}\n</conversation>`;
    const answer = await askSmallModel(context, { purpose: 'summary', instructions, input, answer: Summary });
    if (answer.ok) {
      summary = shortened(answer.value.summary, Math.min(MAX_SUMMARY_CHARS, contextTokens / 2));
      start += part.length;
    } else if (answer.reason === 'too_long' && partChars > LEAST_PART_CHARS)
      partChars = Math.floor(part.length / 2);
    else return undefined;
  }
  return summary.toWellFormed();
}
