import type { Feature } from '../runs/feature.ts';
import { finishClosing } from './delete-account.ts';
import { finishDeleting } from './delete-agent.ts';
import { forgetJob } from './forget.ts';

export const erasure: Feature = { name: 'erasure', jobs: [forgetJob], due: [finishDeleting, finishClosing] };
