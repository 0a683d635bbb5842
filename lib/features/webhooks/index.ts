import { defineFeature } from '../../core/feature.ts';
import { keysIn, WEBHOOK_KEY } from '../../platform/backend.ts';
import { ports } from '../../platform/user-scope.ts';
import { keepUsageFigures, sendJob } from './send.ts';

/** Sends the events that the core announces to the operator's backend. */
export default defineFeature({
  name: 'webhooks',
  uses: ['backend', 'secrets'],
  userJobs: [sendJob],
  secrets: [WEBHOOK_KEY],
  beforeDeleteAccount: keepUsageFigures,

  checks: [
    {
      name: 'webhooks',
      examine: {
        healthy: "The operator's webhooks are off, or have a key.",
        async run({ user }) {
          if (ports.backend(user)) keysIn(await ports.secrets(user).get(WEBHOOK_KEY));
          return [];
        },
      },
    },
  ],
});
