import { z } from 'zod';
import { Id, Time } from '../../core/lifecycle/portable-fields.ts';
import { SessionId } from '../../core/runs/sessions.ts';
import { Commitment } from './commitment.ts';

export const PortableCommitment = Commitment.omit({ agent: true }).extend({
  id: Id,
  session: SessionId,
  text: z.string().max(4000),
  followUp: z.string().max(4000),
  dueAt: Time,
  expiresAt: Time,
  createdAt: Time,
});
export type PortableCommitment = z.output<typeof PortableCommitment>;
