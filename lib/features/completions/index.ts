import { defineFeature } from '../../core/feature.ts';

/** OpenAI's chat API, so that existing clients and scripts can talk to an agent. */
export default defineFeature({
  name: 'completions',
  routes: () => import('./routes.ts'),
});
