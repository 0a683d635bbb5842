import type { Task, TaskChange } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { agents } from '../core/profile.ts';
import { say, sayIfKnown } from '../core/say.ts';
import { agentName, when, whoIs } from '../core/words.ts';
import { Section } from '../parts/states.tsx';

export function Reviews({ verdicts }: Pick<Task, 'verdicts'>) {
  return (
    <>
      {verdicts.map(({ round, passed, checks }) => (
        <Section key={round} title={say(passed ? 'review.passed' : 'review.missed', { round })}>
          <ul class="list">
            {checks.map(({ criterion, met, reason }) => (
              <li key={criterion}>
                <div>
                  <b>{say(met ? 'review.met' : 'review.notMet', { criterion })}</b>
                  <small>{reason}</small>
                </div>
              </li>
            ))}
          </ul>
        </Section>
      ))}
    </>
  );
}

export function CardHistory({ agent, id }: { agent: string; id: string }) {
  const { value } = useData(id, ['tasks'], () =>
    api.list('GET /v1/agents/{agent}/tasks/{id}/history', { agent, id }),
  );
  if (!value) return null;
  const rows = value.items.map((change, at) => (
    <li>
      <div>
        <span class="verbatim">{at === 0 ? say('tasks.created') : describe(change)}</span>
        <small>
          {whoIs(change.by)} · {when(change.at)}
        </small>
      </div>
    </li>
  ));
  return (
    <Section title={say('common.history')}>
      <ol class="list">{rows.reverse()}</ol>
    </Section>
  );
}

function describe({
  set: { status, priority, dueAt, blockedBy, error, criteria, assignee, ...texts },
}: TaskChange): string {
  const shown = {
    status: status && say(`status.${status}`),
    priority: priority && say(`priority.${priority}`),
    dueAt: dueAt && when(dueAt),
    // The status already says that a task has stopped waiting.
    blockedBy:
      status && blockedBy?.length === 0 ? undefined : blockedBy?.map((wait) => wait.description).join(', '),
    error: error?.message,
    criteria: criteria?.join(', '),
    assignee: assignee && agentName(agents.value.find(({ id }) => id === assignee) ?? { name: assignee }),
    ...texts,
  };
  return Object.entries(shown)
    .flatMap(([field, value]) => {
      const name = value === undefined ? undefined : sayIfKnown(`task.${field}`);
      return name ? say('common.named', { name, value: value || say('common.none') }) : [];
    })
    .join('\n');
}
