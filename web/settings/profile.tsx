import type { Input, Me } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { Loaded, Outcome } from '../parts/states.tsx';

export function Profile() {
  const [data, action] = [useData('me', ['me'], () => api.call('GET /v1/me')), useAction()];
  const save = (me: Me) =>
    submitted((field) =>
      action.run(async () => api.call('PATCH /v1/me', { json: changesTo(me, field) }), 'Saved.'),
    );
  return (
    <Loaded data={data}>
      {(me) => (
        <form class="card" onSubmit={save(me)}>
          <div class="pair">
            <label>
              Quiet from
              <input name="start" type="time" defaultValue={me.quietHours?.start} />
            </label>
            <label>
              Quiet until
              <input name="end" type="time" defaultValue={me.quietHours?.end} />
            </label>
          </div>
          <small>
            Messages wait until the quiet hours are over. A reminder that you set for then still comes.
          </small>
          <div class="pair">
            <label>
              Time zone
              <input name="timezone" list="zones" defaultValue={me.timezone} required />
            </label>
            <label>
              Daily budget, $
              <input
                name="budget"
                type="number"
                min="0"
                step="any"
                defaultValue={me.dailyBudgetUsd}
                required
              />
            </label>
          </div>
          <datalist id="zones">
            {Intl.supportedValuesOf('timeZone').map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
          <div class="row">
            <button type="submit" class="primary">
              Save
            </button>
          </div>
          <Outcome of={action} />
        </form>
      )}
    </Loaded>
  );
}

function changesTo(me: Me, field: (name: string) => string): Input<'PATCH /v1/me'>['json'] {
  const [start, end, budget] = [field('start'), field('end'), Number(field('budget'))];
  if (!start !== !end) throw new Error('Give both ends of the quiet hours, or neither.');
  // The default may be over the operator's ceiling, and would then be refused.
  return {
    timezone: field('timezone'),
    quietHours: start ? { start, end } : null,
    dailyBudgetUsd: budget === me.dailyBudgetUsd ? undefined : budget,
  };
}
