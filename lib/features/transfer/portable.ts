import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Time } from '../../core/lifecycle/portable-fields.ts';
import { Attachment } from '../../core/messages/message.ts';
import { ATTACHMENT_LIMITS } from '../../core/runs/attachments.ts';
import { MessageOutcome } from '../../core/runs/message-outcome.ts';
import { SessionId } from '../../core/runs/sessions.ts';
import { LineRange, Trust } from '../../core/workspace/labels.ts';

export const sha256 = (body: Buffer) => createHash('sha256').update(body).digest('hex');

export const FileLabels = z.object({
  untrustedLines: z.array(LineRange).max(64).optional(),
  untrustedName: z.boolean().optional(),
});

/** What was said at one position of a session: a message, its reply, or a delivery. */
export const PortableExchange = z.object({
  session: SessionId,
  position: z.number().int().min(1).max(1e9),
  messages: z
    .array(
      z.object({
        role: z.enum(['user', 'assistant']),
        text: z.string(),
        attachments: z
          .array(Attachment.extend({ path: z.string().regex(/^attachments\/[\w-]+\.\w+$/) }))
          .max(ATTACHMENT_LIMITS.files)
          .optional(),
        unasked: z.boolean().optional(),
        withdrawn: z.boolean().optional(),
        outcome: MessageOutcome.optional(),
        trust: Trust,
        createdAt: Time,
      }),
    )
    .min(1)
    .max(2),
});
export type PortableExchange = z.output<typeof PortableExchange>;
