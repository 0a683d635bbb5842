import type { Agent } from '../lib/client/index.ts';
import { forgetOutgoing } from './chat/outbox.ts';
import { kept } from './core/kept.ts';
import { rebaseEdits } from './memory/edits.ts';

/** A forget or a deletion, on any device, ends an agent's generation. This device's copies of its text go with it. */
export async function dropStaleCopies(before: Agent[], now: Agent[]): Promise<void> {
  for (const { id, generation, createdAt } of before) {
    const current = now.find((agent) => agent.id === id && agent.createdAt === createdAt);
    if (current?.generation === generation) continue;
    kept.drop(`offline/${id}/`);
    forgetOutgoing(id, { isGone: !current });
    if (current) await rebaseEdits(id);
    else kept.drop(`draft/${id}/`);
  }
}
