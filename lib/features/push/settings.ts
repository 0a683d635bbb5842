import { z } from 'zod';

export const PushSettings = z
  .object({
    WAKEFUL_PUSH_CONTACT: z
      .string()
      .regex(/^(mailto:|https:\/\/)\S+$/, 'must be a mailto: or https: address')
      .default('mailto:operator@example.com'),
  })
  .transform(({ WAKEFUL_PUSH_CONTACT }) => ({ contact: WAKEFUL_PUSH_CONTACT }));
