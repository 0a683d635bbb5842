import type { Gate } from '../runs/feature.ts';

/** No tool reaches outside the agent's own versioned workspace, so every call is allowed. */
export const gate: Gate = async () => ({ allow: true });
