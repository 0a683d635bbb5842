import { useState } from 'preact/hooks';
import type { Dream } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { locale, say } from '../core/say.ts';
import { capitalised, when } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Empty, Loaded, Outcome } from '../parts/states.tsx';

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
          <Empty title={say('dreams.none')}>{say('dreams.noneHint')}</Empty>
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
  const [left, setLeft] = useState(new Map<number, string>());
  const made = changes
    .map((change, index) => ({ ...change, number: index + 1 }))
    .filter(({ added, removed }) => added || removed);
  const standing = made.filter(({ added, undone }) => status === 'applied' && added && !undone);
  const undo = (change?: number) =>
    action.run(async () => {
      const { outcomes } = await api.call('POST /v1/agents/{agent}/memory/dreams/{id}/undo', {
        agent,
        id,
        query: { change },
      });
      setLeft(
        new Map(outcomes.flatMap((one) => (one.outcome === 'undone' ? [] : [[one.change, one.message]]))),
      );
      onUndone();
    });
  return (
    <section>
      <h2>{capitalised(when(createdAt))}</h2>
      <div class="card">
        {made.length === 0 && <p class="quiet">{say('dreams.nothing')}</p>}
        {made.map(({ number, section, added, removed, why, undone }) => (
          <div key={number}>
            {/* The reason is stored in English. */}
            <small>{locale().startsWith('en') ? `${section}: ${why}` : section}</small>
            <Diff
              text={[removed && `- ${removed.replace(/^- /, '')}`, added && `+ ${added.replace(/^- /, '')}`]
                .filter(Boolean)
                .join('\n')}
            />
            {undone && status !== 'undone' && <span class="tag">{say('dreams.undone')}</span>}
            {standing.length > 1 && standing.some((one) => one.number === number) && (
              <button type="button" class="plain" onClick={() => undo(number)}>
                {say('dreams.undoLine')}
              </button>
            )}
            {left.has(number) && (
              <p role="alert">
                {say('dreams.notUndone')} {left.get(number)}
              </p>
            )}
          </div>
        ))}
        <div class="row">
          {standing.length > 0 && (
            <button type="button" onClick={() => undo()}>
              {standing.length > 1 ? say('dreams.undoAll') : say('common.undo')}
            </button>
          )}
          {status === 'undone' && <span class="tag">{say('dreams.undone')}</span>}
        </div>
        <Outcome of={action} />
      </div>
    </section>
  );
}
