import { z } from 'zod';
import type { NoticeCode } from '../../text/words.ts';

/** Something that the user should know although the run went on, such as a truncated file. */
export const Notice = z.object({
  code: z.string(),
  message: z.string(),
  /** What the message was made from, for a client that words its own. */
  params: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});
export type Notice = z.infer<typeof Notice>;

/**
 * A notice's parameters after a forget, given its text before and after. They go as a whole if anything goes from the
 * text or from them, so that no client words the notice with a gap in it.
 */
export function paramsLeft(
  params: Notice['params'],
  { before, after }: { before: string; after: string },
  scrub: (text: string) => string,
): Pick<Notice, 'params'> {
  if (!params) return {};
  const unquoted = Object.values(params).flatMap((one) =>
    typeof one === 'string' && !before.includes(one) ? one : [],
  );
  const isTouched = unquoted.filter((one) => scrub(one) !== one).length > 0;
  return { params: isTouched || before !== after ? undefined : params };
}

/** These come with every turn for as long as their cause lasts. The app shows them, and other fronts leave them out. */
export const RECURRING_NOTICES: string[] = [
  'fallback_model',
  'feature_failed',
  'handoff_failed',
  'prompt_file_unreadable',
  'prompt_truncated',
  'search_degraded',
  'summary_failed',
] satisfies NoticeCode[];
