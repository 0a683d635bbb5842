import { defineFeature } from '../../core/feature.ts';
import { ADMIN_KEY } from './key.ts';

/** The routes with which the operator's backend manages users, plans and usage. */
export default defineFeature({
  name: 'admin-api',
  secrets: [ADMIN_KEY],
  routes: () => import('./routes.ts'),
});
