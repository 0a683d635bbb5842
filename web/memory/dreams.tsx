import type { Dream } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { capitalised, when } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Empty, Loaded, Outcome, Section } from '../parts/states.tsx';

const NIGHTS = 14;

export function Dreams({ agent }: { agent: string }) {
  const data = useData(agent, ['files'], () =>
    api.list('GET /v1/agents/{agent}/memory/dreams', { agent }, NIGHTS),
  );
  return (
    <Loaded data={data}>
      {({ items }) =>
        items.length > 0 ? (
          items.map((dream) => <Night key={dream.id} agent={agent} dream={dream} onUndone={data.reload} />)
        ) : (
          <Empty title="No dreams yet">
            At night the agent moves what matters from its daily notes into MEMORY.md. Each change shows here,
            and can be undone.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Night({
  agent,
  dream: { id, status, changes, createdAt },
  onUndone,
}: {
  agent: string;
  dream: Dream;
  onUndone(): void;
}) {
  const action = useAction();
  const made = changes.filter(({ added, removed }) => added || removed);
  const undo = () =>
    api.call('POST /v1/agents/{agent}/memory/dreams/{id}/undo', { agent, id }).then(onUndone);
  return (
    <Section title={capitalised(when(createdAt))}>
      <div class="card">
        {made.length === 0 && <p class="quiet">Nothing was changed.</p>}
        {made.map(({ section, added, removed, why }) => (
          <div key={added ?? removed}>
            <small>
              {section}: {why}
            </small>
            <Diff
              text={[removed && `- ${removed.replace(/^- /, '')}`, added && `+ ${added.replace(/^- /, '')}`]
                .filter(Boolean)
                .join('\n')}
            />
          </div>
        ))}
        <div class="row">
          {status === 'applied' && made.length > 0 && (
            <button type="button" onClick={() => action.run(undo)}>
              Undo
            </button>
          )}
          {status === 'undone' && <span class="tag">Undone</span>}
        </div>
        <Outcome of={action} />
      </div>
    </Section>
  );
}
