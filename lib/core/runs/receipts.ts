import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { ToolCall } from '../../model/model.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { unlessSilence } from '../../text/silence.ts';
import { clipped, shortened } from '../../text/text.ts';

/** The limit is for each type, so that a turn's calls never crowd out the schedule that it made. */
const MAX_OF_A_TYPE = 20;
const MAX_RECEIPT_BYTES = 1500;
const SUMMARY_CHARS = 200;

/** One thing that a turn did: a call, a changed file, or an event that a feature published. */
export const Receipt = z
  .object({ type: z.string() })
  .catchall(z.union([z.string(), z.number(), z.boolean(), z.null()]).optional());
export type Receipt = z.infer<typeof Receipt>;

export const CallReceipt = z.object({
  type: z.literal('call'),
  name: z.string(),
  isError: z.boolean(),
  text: z
    .string()
    .optional()
    .describe("The call in one line of the user's language, if its tool describes it"),
  summary: z.string().optional().describe('The start of its input, as JSON'),
});

export const FileReceipt = z.object({ type: z.literal('file'), path: z.string() });

export const Receipts = z.object({
  receipts: z.array(Receipt).optional(),
  receiptsLeftOut: z.number().optional().describe('How many more there were, past the limits'),
});
export type Receipts = z.infer<typeof Receipts>;

/** Adds to a turn's receipts. The same call made twice is listed twice, and anything else once. */
export function withReceipts(
  { receipts = [], receiptsLeftOut }: Receipts,
  added: { type: string }[],
): Receipts {
  const kept = [...receipts];
  for (const one of added) {
    const alike = kept.filter(({ type }) => type === one.type);
    if (one.type !== 'call' && alike.some((known) => isDeepStrictEqual(known, one))) continue;
    const receipt = Receipt.safeParse(one).data;
    if (
      receipt &&
      alike.length < MAX_OF_A_TYPE &&
      Buffer.byteLength(JSON.stringify(one)) <= MAX_RECEIPT_BYTES
    )
      kept.push(receipt);
    else receiptsLeftOut = (receiptsLeftOut ?? 0) + 1;
  }
  return { receipts: kept.length > 0 ? kept : undefined, receiptsLeftOut };
}

/** The start of a call's input, as JSON, with each text in it passed through `shown`. */
export function summaryOf(input: unknown, shown = (text: string) => text): string {
  const each = (_: string, value: unknown) =>
    typeof value === 'string' ? shown(unlessSilence(value)) : value;
  return shortened(JSON.stringify(input, each) ?? '', SUMMARY_CHARS);
}

/** A receipt is kept for good, so keys are blanked in it, before a cut could leave one unrecognisable. */
export function receiptsOfCall(
  { name, input }: Pick<ToolCall, 'name' | 'input'>,
  { line, isError = false, changed }: { line?: string; isError?: boolean; changed?: string },
): Receipt[] {
  const call = {
    type: 'call',
    name,
    isError,
    text: line && clipped(withoutCredentials(line), SUMMARY_CHARS),
    summary: summaryOf(input, (text) => withoutCredentials(text.slice(0, 50 * SUMMARY_CHARS))),
  };
  return changed === undefined ? [call] : [call, { type: 'file', path: changed }];
}

/** The receipts after a forget. A call's words may hold a part of the text, which no search would find, so all go. */
export function receiptsLeft(receipts: Receipt[], isForgotten: (text: string) => boolean): Receipt[] {
  return receipts
    .map(
      (one): Receipt => (one.type === 'call' ? { type: 'call', name: one.name, isError: one.isError } : one),
    )
    .filter(
      ({ type: _, ...fields }) =>
        !Object.values(fields).some((one) => typeof one === 'string' && isForgotten(one)),
    );
}
