import { readProfile } from '../../core/accounts/profile.ts';
import { defineFeature } from '../../core/feature.ts';
import { NightlyRecord, nightlyJob, ReviewRecord, rearmReview, reviewTonight } from './review.ts';

export { lastReview } from './review.ts';

/** Looks back over a day on which the user was there. Other days cost nothing. */
export default defineFeature({
  name: 'nightly',
  dependsOn: ['memory', 'tasks'],
  jobs: [nightlyJob],
  records: [NightlyRecord, ReviewRecord],
  routes: () => import('./routes.ts'),

  afterRun: async ({ user, agent, kind }) =>
    kind.background
      ? undefined
      : { writes: [reviewTonight(user, agent, (await readProfile(user)).timezone)] },

  onRetime: ({ user, agent }, { timezone }) => rearmReview(user, agent, timezone),
});
