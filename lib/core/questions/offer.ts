import { z } from 'zod';

export const OfferId = z.enum(['recipient', 'schedule', 'ruling']);
export type OfferId = z.infer<typeof OfferId>;

/** A standing permission that the owner can give with an approval. Code builds it from the stored call. */
export const Offer = z.object({
  id: OfferId,
  label: z.string(),
  warning: z.string().optional(),
  /** The digest of the schedule's text when the offer was made. */
  scheduleDigest: z.string().optional(),
  /** The ids of the rulings that it waives. */
  rulings: z.array(z.string()).optional(),
});
export type Offer = z.infer<typeof Offer>;
