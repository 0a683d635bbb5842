import type { Connector, Input } from '../../lib/client/index.ts';
import { visible } from '../../lib/text/visible.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { SavedSelect } from '../parts/saved-select.tsx';
import { ask, confirm } from '../parts/sheet.tsx';
import { Outcome } from '../parts/states.tsx';
import { startConnecting } from './connecting.ts';

const CHANGE = 'PATCH /v1/agents/{agent}/connectors/{id}';
const EFFECTS = ['send', 'draft', 'read'] as const;

/** The server answers 200 for a connector that does not work, and says so in the body. */
function assertWorking({ problem, advice }: Connector): void {
  if (problem) throw new Refusal(advice ?? say('problem.connector'));
}

export function ConnectorEntry({
  connector: { agent, id, origin, auth, problem, advice, managed },
}: {
  connector: Connector;
}) {
  const data = useData(id, ['rights'], () =>
    api.call('GET /v1/agents/{agent}/connectors/{id}', { agent, id }),
  );
  const action = useAction();
  const change = (json: Input<typeof CHANGE>['json']) =>
    api.call(CHANGE, { agent, id, json }).finally(data.reload);
  const check = () =>
    api
      .call('POST /v1/agents/{agent}/connectors/{id}/refresh', { agent, id })
      .finally(data.reload)
      .then(assertWorking);
  const replaceToken = () =>
    ask({
      title: say('connectors.token'),
      label: say('connectors.newToken'),
      verb: say('common.save'),
      name: 'token',
      isSecret: true,
      save: (token) => change({ token }).then(assertWorking),
    });
  const remove = async () => {
    if (await confirm(say('common.askRemove', { name: id }), say('common.remove')))
      await api.call('DELETE /v1/agents/{agent}/connectors/{id}', { agent, id });
  };
  return (
    <details class="card">
      <summary>
        <b>{id}</b> <small>{origin}</small>{' '}
        {problem && <span class="tag problem">{say('common.notWorking')}</span>}
      </summary>
      {problem && (
        <details class="note problem">
          <summary>{advice}</summary>
          {problem}
        </details>
      )}
      {data.value?.tools.map(({ name, description, mark }) => (
        <div key={name}>
          {managed ? (
            <code>{name}</code>
          ) : (
            <SavedSelect
              label={<code>{name}</code>}
              value={mark?.effect ?? 'send'}
              choices={EFFECTS.map((effect) => [effect, say(`effect.${effect}`)])}
              save={(effect) =>
                action.queue(() => change({ tools: { [name]: { ...mark, effect } } }), say('common.saved'))
              }
            />
          )}
          <small class="description" dir="auto">
            {visible(description)}
          </small>
        </div>
      ))}
      {data.value?.unusableTools.map(({ name, problem: reason }) => (
        <p key={name} class="note problem">
          {say('connectors.unusable', { name })} {reason}
        </p>
      ))}
      {!managed && (
        <div class="row tight">
          <button
            type="button"
            onClick={() => (auth === 'oauth' ? action.run(() => startConnecting(agent, id)) : replaceToken())}
          >
            {say(auth === 'oauth' ? 'signIn.verb' : 'connectors.token')}
          </button>
          <button type="button" onClick={() => action.run(check, say('connectors.answers'))}>
            {say('connectors.check')}
          </button>
          <button type="button" class="danger" onClick={() => action.run(remove)}>
            {say('common.remove')}
          </button>
        </div>
      )}
      <Outcome of={action} />
    </details>
  );
}
