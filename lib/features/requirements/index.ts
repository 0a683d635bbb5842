import { defineFeature } from '../../core/feature.ts';

export { declaredBy } from './declared.ts';
export { inspector, unmetFor } from './lacks.ts';
export type { Requirement } from './requirement.ts';
export type { SurveyContext } from './survey.ts';
export { adviceOn, describeLacks, hintOn } from './wording.ts';

/** Finds what a skill or a schedule needs, by reading its commands and scripts, and what of that an agent lacks. */
export default defineFeature({
  name: 'requirements',
  dependsOn: ['files'],
  threadTasks: () => import('./threads.ts'),
});
