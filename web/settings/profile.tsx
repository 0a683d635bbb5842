import { useState } from 'preact/hooks';
import type { Input, Me } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { type Fields, Form } from '../parts/form.tsx';
import { Loaded, Outcome, ZoneField } from '../parts/states.tsx';

const LANGUAGES: [tag: string, name: string][] = [
  ['en', 'English'],
  ['zh-Hans', '简体中文'],
  ['zh-Hant', '繁體中文'],
];

export function Profile() {
  const [data, action] = [useData('me', ['me'], () => api.call('GET /v1/me')), useAction()];
  return (
    <Loaded data={data}>
      {(me) => (
        <Form
          class="card"
          action={action}
          draft="profile"
          outcome={say('common.saved')}
          onSubmit={(field, _, touched) => api.call('PATCH /v1/me', { json: changesIn(field, touched) })}
        >
          <label>
            {say('you.language')}
            <select name="language" key={me.language}>
              {languagesFor(me.language).map(([tag, name]) => (
                <option key={tag} value={tag} selected={tag === (me.language ?? '')}>
                  {name}
                </option>
              ))}
            </select>
          </label>
          <small>{say('you.languageHint')}</small>
          <div class="pair">
            <label>
              {say('you.quietFrom')}
              <input name="start" type="time" defaultValue={me.quietHours?.start} />
            </label>
            <label>
              {say('you.quietUntil')}
              <input name="end" type="time" defaultValue={me.quietHours?.end} />
            </label>
          </div>
          <small>{say('you.quietHint')}</small>
          <BriefFields me={me} />
          <div class="fields">
            <ZoneField value={me.timezone} />
            <label>
              {say('you.budget')}
              <input
                name="dailyBudgetUsd"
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
              {say('common.save')}
            </button>
          </div>
          <Outcome of={action} />
        </Form>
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
          {say('you.briefAt')}
          <input name="morningBrief" type="time" defaultValue={me.morningBrief ?? ''} />
        </label>
        <label>
          {say('you.briefHas')}
          <select name="briefBy" value={by} onChange={(event) => choose(event.currentTarget.value)}>
            <option value="code">{say('you.briefCode')}</option>
            <option value="model">{say('you.briefModel')}</option>
          </select>
        </label>
      </div>
      <small>
        {by === 'model' ? say('you.briefModelHint') : say('you.briefCodeHint')} {say('you.noBrief')}
      </small>
      {by === 'model' && (
        <label>
          {say('you.wishes')}
          <textarea
            name="briefWishes"
            maxLength={1000}
            placeholder={say('you.wishesExample')}
            defaultValue={me.briefWishes ?? ''}
          />
        </label>
      )}
    </>
  );
}

/** The stored tag is always a choice. One such as `zh-TW` stands in for its language, and so keeps its region. */
function languagesFor(stored: string | null): typeof LANGUAGES {
  if (stored === null) return [['', say('you.notChosen')], ...LANGUAGES];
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

/** Only what the user has changed is sent, so a setting that the agent or another device changed meanwhile stays. */
function changesIn(field: Fields, touched: string[]): Input<'PATCH /v1/me'>['json'] {
  const [start, end] = [field('start'), field('end')];
  if (!start !== !end) throw new Refusal(say('you.bothEnds'));
  const all = {
    language: field('language') || undefined,
    timezone: field('timezone'),
    quietHours: start ? { start, end } : null,
    morningBrief: field('morningBrief') || null,
    briefBy: field('briefBy') === 'model' ? ('model' as const) : ('code' as const),
    briefWishes: field('briefWishes') || null,
    dailyBudgetUsd: Number(field('dailyBudgetUsd')),
  };
  const names = touched.map((name) => (name === 'start' || name === 'end' ? 'quietHours' : name));
  return Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name)));
}
