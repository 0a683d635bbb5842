import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { Loaded, Outcome } from '../parts/states.tsx';
import { Summary } from '../parts/summary.tsx';
import { Rulings } from './rulings.tsx';

const LEVELS = [
  ['off', 'Never'],
  ['read', 'Only read'],
  ['confirm', 'Ask me first'],
  ['auto', 'By itself'],
] as const;

const NAMES = new Map([
  ['files', 'Write files'],
  ['delete', 'Delete files'],
  ['instructions', 'Change its instructions'],
  ['tasks', 'Manage tasks'],
  ['schedules', 'Make schedules'],
  ['web', 'Use the web'],
  ['shell', 'Use the shell'],
]);

function nameOfAdded(capability: string): string {
  const [kind, id = kind] = capability.split(':');
  return kind === 'service' ? `Reach ${id}` : `Use ${id}`;
}

export function Trust({ agent }: { agent: string }) {
  const data = useData(agent, ['agents', 'rights'], () =>
    Promise.all([
      api.call('GET /v1/agents/{agent}/trust', { agent }),
      api.list('GET /v1/agents/{agent}/grants', { agent }),
    ]),
  );
  const action = useAction();
  const set = (capability: string, index: number) =>
    action.run(
      () =>
        api.call('PATCH /v1/agents/{agent}/trust', {
          agent,
          json: { levels: { [capability]: LEVELS[index]?.[0] ?? 'off' } },
        }),
      'Saved.',
    );
  return (
    <Loaded data={data}>
      {([{ levels, suggestions, rulings }, { items: grants }]) => (
        <div class="card">
          {Object.entries(levels).map(([capability, level]) => (
            <label key={capability} class="setting">
              <span>
                {NAMES.get(capability) ?? nameOfAdded(capability)}
                {suggestions
                  .filter((one) => one.capability === capability)
                  .map(({ approvals }) => (
                    <small key={approvals}>You have approved {approvals} in a row.</small>
                  ))}
              </span>
              <select
                value={level}
                onChange={({ currentTarget }) => set(capability, currentTarget.selectedIndex)}
              >
                {LEVELS.map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
          ))}
          <small>
            Once it has read text from outside, it asks before it sends, deletes or changes its instructions,
            whatever is set here, unless you have told it not to ask.
          </small>
          {grants.map((grant) => (
            <Permission
              key={grant.id}
              grant={grant}
              revoke={() =>
                action.run(() => api.call('DELETE /v1/agents/{agent}/grants/{id}', { agent, id: grant.id }))
              }
            />
          ))}
          <Rulings agent={agent} rulings={rulings} />
          <Outcome of={action} />
        </div>
      )}
    </Loaded>
  );
}

interface PermissionProps {
  grant: { summary: string; warning: string | null; usedToday: number };
  revoke(): void;
}

function Permission({ grant: { summary, warning, usedToday }, revoke }: PermissionProps) {
  return (
    <div class="offer">
      <Summary text={summary} />
      {warning && <p class="note">{warning}</p>}
      <div class="setting">
        <small>{usedToday > 0 && `Used today: ${usedToday}`}</small>
        <button type="button" class="danger" onClick={revoke}>
          Revoke
        </button>
      </div>
    </div>
  );
}
