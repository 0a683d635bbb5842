import pMap from 'p-map';
import { MINUTE } from '../../platform/clock.ts';
import { put, remove, type Stored, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { type DueHandler, whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Agent, AgentRecord, findAgent, requireAgent } from '../accounts/agents.ts';
import { announce } from '../accounts/announcements.ts';
import { noteErasure } from '../accounts/erasure-log.ts';
import { HistoryRecord } from '../runs/history.ts';
import { keys } from '../runs/keys.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { LifecycleHooks } from './hooks.ts';

const PAGE = 100;

/** Hides the agent at once and erases all that it has. If that is cut short, the sweep completes it. */
export async function deleteAgent(user: UserScope, id: string, features: LifecycleHooks[]): Promise<void> {
  await requireAgent(user, id);
  await noteErasure(user);
  await eraseAgent(user, id, features);
}

export async function eraseAgent(user: UserScope, id: string, features: LifecycleHooks[]): Promise<void> {
  const marked = await untilUncontended(async () => {
    const agent = await findAgent(user, id);
    if (!agent) return undefined;
    const value = { ...agent.value, deleting: true };
    const options = { expect: unchanged(agent), dueAt: user.clock.now() + MINUTE };
    const result = await user.records.commit([put(AgentRecord, agent.key, value, options)]);
    return result.ok ? { key: agent.key, value, version: result.version } : CONTENDED;
  });
  if (marked) await erase(user, marked, features);
}

export function finishDeleting(features: LifecycleHooks[]): DueHandler {
  return whenDue(AgentRecord, (user, agent) => erase(user, agent, features), { onRestart: true });
}

async function erase(user: UserScope, agent: Stored<Agent>, features: LifecycleHooks[]): Promise<void> {
  const { id } = agent.value;
  // With no mail a session cannot be claimed, and with no head its present worker cannot write.
  await user.records.purge(keys.mailboxes(id));
  await user.records.purge(keys.heads(id));
  await eraseRuns(user, id);

  for (const feature of features) await feature.beforeDeleteAgent?.({ user, agent: id });
  await user.records.purge(ownedBy(id));
  await new Workspace(user, id).purge('');
  for (const feature of features) await feature.afterDeleteAgent?.({ user, agent: id });

  await user.records.shredTable();
  await user.records.commit([
    remove(agent.key, unchanged(agent)),
    ...announce(user, 'agent.deleted', { agent: id }),
  ]);
}

/** Every run has its message in a history, which is removed as it is read so that a second try gets further. */
async function eraseRuns(user: UserScope, agent: string): Promise<void> {
  for (;;) {
    const page = await user.records.list(HistoryRecord, { prefix: keys.histories(agent), limit: PAGE });
    if (page.length === 0) return;
    const runs = new Set(page.flatMap(({ value }) => (value.unasked ? [] : value.runId)));
    await pMap(runs, (runId) => user.records.purge(keys.runFolder(runId)), { concurrency: 8 });
    await user.records.commit(page.map(({ key }) => remove(key)));
  }
}
