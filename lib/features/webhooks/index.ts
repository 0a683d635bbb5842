import { defineFeature } from '../../core/feature.ts';
import { keysIn, WEBHOOK_KEY } from '../../platform/backend.ts';
import { sendJob } from './send.ts';
import { ErasedUsageRecord, keepRecentUsage } from './usage.ts';

/** Sends the events that the core announces to the operator's backend. */
export default defineFeature({
  name: 'webhooks',
  uses: ['backend'],
  userJobs: [sendJob],
  records: [ErasedUsageRecord],
  secrets: [
    {
      ...WEBHOOK_KEY,
      assertValid: keysIn,
      ifMissing: ({ variables }) =>
        variables.includes('WAKEFUL_WEBHOOK_URL') ? "The operator's webhooks cannot be signed." : undefined,
    },
  ],
  beforeDeleteAccount: keepRecentUsage,
});
