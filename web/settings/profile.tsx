import { useState } from 'preact/hooks';
import type { Input, Me } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { submitted, useAction, useData } from '../core/data.ts';
import { Loaded, Outcome, ZoneField } from '../parts/states.tsx';

const LANGUAGES: [tag: string, name: string][] = [
  ['en', 'English'],
  ['zh-Hans', '简体中文'],
  ['zh-Hant', '繁體中文'],
];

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
          <label>
            Language
            <select name="language" key={me.language}>
              {languagesFor(me.language).map(([tag, name]) => (
                <option key={tag} value={tag} selected={tag === (me.language ?? '')}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <small>Your agent writes its messages and questions in it.</small>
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
          <BriefFields me={me} />
          <div class="pair">
            <ZoneField value={me.timezone} />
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

function BriefFields({ me }: { me: Me }) {
  const [chosen, choose] = useState<string>();
  const by = chosen ?? me.briefBy;
  return (
    <>
      <div class="pair">
        <label>
          Morning brief at
          <input name="brief" type="time" defaultValue={me.morningBrief ?? ''} />
        </label>
        <label>
          The brief has
          <select name="briefBy" value={by} onChange={(event) => choose(event.currentTarget.value)}>
            <option value="code">Tasks only</option>
            <option value="model">Full day</option>
          </select>
        </label>
      </div>
      <small>
        {by === 'model'
          ? 'Your main agent adds your calendar and mail, which costs one run a day.'
          : 'What is due and what waits for you. It costs nothing.'}{' '}
        With no time, there is no brief.
      </small>
      {by === 'model' && (
        <label>
          Your wishes for it
          <textarea
            name="wishes"
            maxLength={1000}
            placeholder="Add the weather. Skip newsletters."
            defaultValue={me.briefWishes ?? ''}
          />
        </label>
      )}
    </>
  );
}

/** The stored tag is always a choice. One such as `zh-TW` stands in for its language, and so keeps its region. */
function languagesFor(stored: string | null): typeof LANGUAGES {
  if (stored === null) return [['', 'Not chosen'], ...LANGUAGES];
  const choices: typeof LANGUAGES = LANGUAGES.map(([tag, name]) => [
    writingOf(tag) === writingOf(stored) ? stored : tag,
    name,
  ]);
  if (choices.some(([tag]) => tag === stored)) return choices;
  return [...choices, [stored, new Intl.DisplayNames([stored], { type: 'language' }).of(stored) ?? stored]];
}

function writingOf(tag: string): string {
  const { language, script } = new Intl.Locale(tag).maximize();
  return `${language}-${script}`;
}

function changesTo(me: Me, field: (name: string) => string): Input<'PATCH /v1/me'>['json'] {
  const [start, end, budget] = [field('start'), field('end'), Number(field('budget'))];
  if (!start !== !end) throw new Error('Give both ends of the quiet hours, or neither.');
  // The default may be over the operator's ceiling, and would then be refused.
  return {
    language: field('language') || undefined,
    timezone: field('timezone'),
    quietHours: start ? { start, end } : null,
    morningBrief: field('brief') || null,
    ...(field('briefBy') === 'model'
      ? { briefBy: 'model', briefWishes: field('wishes') || null }
      : { briefBy: 'code' }),
    dailyBudgetUsd: budget === me.dailyBudgetUsd ? undefined : budget,
  };
}
