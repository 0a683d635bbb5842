import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say, sayIfKnown } from '../core/say.ts';
import { SavedSelect } from '../parts/saved-select.tsx';
import { Loaded, Outcome } from '../parts/states.tsx';
import { Summary } from '../parts/summary.tsx';
import { Rulings } from './rulings.tsx';

const LEVELS = ['off', 'read', 'confirm', 'auto'] as const;

function nameOf(capability: string): string {
  const [kind = '', name = kind] = capability.split(':');
  return (
    sayIfKnown(`capability.${capability}`) ?? say(kind === 'service' ? 'trust.reach' : 'trust.use', { name })
  );
}

export function Trust({ agent }: { agent: string }) {
  const data = useData(agent, ['agents', 'rights'], () =>
    Promise.all([
      api.call('GET /v1/agents/{agent}/trust', { agent }),
      api.list('GET /v1/agents/{agent}/grants', { agent }),
    ]),
  );
  const action = useAction();
  const set = (capability: string, level: (typeof LEVELS)[number]) =>
    action.queue(
      () =>
        api.call('PATCH /v1/agents/{agent}/trust', {
          agent,
          json: { levels: { [capability]: level } },
        }),
      say('common.saved'),
    );
  return (
    <Loaded data={data}>
      {([{ levels, suggestions, rulings }, { items: grants }]) => (
        <div class="card">
          {Object.entries(levels).map(([capability, level]) => (
            <SavedSelect
              key={capability}
              value={level}
              choices={LEVELS.map((one) => [one, say(`level.${one}`)])}
              save={(chosen) => set(capability, chosen)}
              label={
                <span>
                  {nameOf(capability)}
                  {suggestions
                    .filter((one) => one.capability === capability)
                    .map(({ approvals }) => (
                      <small key={approvals}>{say('trust.streak', { approvals })}</small>
                    ))}
                </span>
              }
            />
          ))}
          <small>{say('trust.outside')}</small>
          {grants.map((grant) => (
            <Permission
              key={grant.id}
              grant={grant}
              revoke={() =>
                action.queue(() => api.call('DELETE /v1/agents/{agent}/grants/{id}', { agent, id: grant.id }))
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
        <small>{usedToday > 0 && say('trust.used', { count: usedToday })}</small>
        <button type="button" class="danger" onClick={revoke}>
          {say('trust.revoke')}
        </button>
      </div>
    </div>
  );
}
