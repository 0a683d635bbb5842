import { useState } from 'preact/hooks';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { Loaded, Outcome } from '../parts/states.tsx';

interface Props {
  agent: string;
  /** What is copied, such as "service". */
  noun: string;
  /** The ids that this agent has already. */
  had: string[];
  list(agent: string): Promise<{ items: { id: string; origin: string }[] }>;
  copy(from: string, id: string): Promise<unknown>;
}

/** Offers what the user's other agents have. The server makes the copy, so no secret reaches the page. */
export function CopyFrom(props: Props) {
  const agents = useData('agents', ['agents'], () => api.list('GET /v1/agents', {}));
  const [isOpen, setIsOpen] = useState(false);
  const [chosen, setChosen] = useState<string>();
  const others = agents.value?.items.filter(({ id }) => id !== props.agent) ?? [];
  const from = others.find(({ id }) => id === chosen) ?? others[0];
  if (!from) return null;
  return (
    <details class="card" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>Copy a {props.noun} from another agent</summary>
      <label>
        From
        <select value={from.id} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
          {others.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {isOpen && <Offers {...props} from={from.id} />}
    </details>
  );
}

function Offers({ noun, had, list, copy, from }: Props & { from: string }) {
  const [data, action] = [useData(from, ['rights'], () => list(from)), useAction()];
  return (
    <>
      <Loaded data={data}>
        {({ items }) =>
          items.length === 0 ? (
            <p class="quiet">That agent has no {noun}s.</p>
          ) : (
            items.map(({ id, origin }) => (
              <div key={id} class="setting">
                <span>
                  {id} <small>{origin}</small>
                </span>
                <button
                  type="button"
                  aria-label={`Copy ${id}`}
                  disabled={action.isBusy || had.includes(id)}
                  onClick={() => action.run(() => copy(from, id), 'Copied.')}
                >
                  Copy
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
