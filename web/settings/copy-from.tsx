import { useState } from 'preact/hooks';
import { useAction } from '../core/action.ts';
import { useData } from '../core/data.ts';
import { agents } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { useShared } from '../core/state.ts';
import { agentName } from '../core/words.ts';
import { Loaded, Outcome } from '../parts/states.tsx';

interface Props {
  agent: string;
  noun: 'service' | 'connector';
  /** The ids that this agent has already. */
  had: string[];
  list(agent: string): Promise<{ items: { id: string; origin: string }[] }>;
  copy(from: string, id: string): Promise<unknown>;
}

/** Offers what the user's other agents have. The server makes the copy, so no secret reaches the page. */
export function CopyFrom(props: Props) {
  const [isOpen, setIsOpen] = useState(false);
  const [chosen, setChosen] = useState<string>();
  const others = useShared(agents).filter(({ id }) => id !== props.agent);
  const from = others.find(({ id }) => id === chosen) ?? others[0];
  if (!from) return null;
  return (
    <details class="card" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>{say(`copy.${props.noun}`)}</summary>
      <label>
        {say('copy.from')}
        <select value={from.id} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
          {others.map(({ id, name }) => (
            <option key={id} value={id}>
              {agentName({ name })}
            </option>
          ))}
        </select>
      </label>
      {isOpen && <Offers {...props} from={from.id} />}
    </details>
  );
}

function Offers({ had, list, copy, from }: Props & { from: string }) {
  const [data, action] = [useData(from, ['rights'], () => list(from)), useAction()];
  return (
    <>
      <Loaded data={data}>
        {({ items }) =>
          items.length === 0 ? (
            <p class="quiet">{say('copy.none')}</p>
          ) : (
            items.map(({ id, origin }) => (
              <div key={id} class="setting">
                <span>
                  {id} <small>{origin}</small>
                </span>
                <button
                  type="button"
                  aria-label={say('copy.named', { name: id })}
                  disabled={action.isBusy || had.includes(id)}
                  onClick={() => action.run(() => copy(from, id), say('chat.copied'))}
                >
                  {say('chat.copy')}
                </button>
              </div>
            ))
          )
        }
      </Loaded>
      <Outcome of={action} />
    </>
  );
}
