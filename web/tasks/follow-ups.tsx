import type { Commitment, Input } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { Menu } from '../parts/menu.tsx';
import { Empty, Loaded, Outside, Section } from '../parts/states.tsx';
import { attempt, toast } from '../parts/toast.tsx';

const SETTLE = 'PATCH /v1/agents/{agent}/commitments/{id}';

interface Ref {
  agent: string;
  id: string;
}

const settle = (ref: Ref, json: Input<typeof SETTLE>['json']) => api.call(SETTLE, { ...ref, json });

function morningIn(days: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, 9);
}

export function Snooze(ref: Ref) {
  const choice = (label: string, date: () => Date) => ({
    label,
    choose: () =>
      attempt(async () => {
        const { dueAt } = await settle(ref, { status: 'snoozed', until: date().toISOString() });
        toast(say('followUps.asks', { when: when(dueAt) }));
      }),
  });
  return (
    <Menu
      title={say('followUps.snoozeUntil')}
      label={say('followUps.snooze')}
      choices={[
        choice(say('followUps.inHours'), () => new Date(Date.now() + 3 * 3_600_000)),
        choice(say('followUps.tomorrow'), () => morningIn(1)),
        choice(say('followUps.inWeek'), () => morningIn(7)),
      ]}
    />
  );
}

export function FollowUps({ agent }: { agent: string }) {
  const data = useData(agent, ['commitments'], () =>
    api.list('GET /v1/agents/{agent}/commitments', { agent }),
  );
  return (
    <Section title={say('followUps.title')}>
      <Loaded data={data}>
        {({ items }) =>
          items.length > 0 ? (
            items.map((one) => <FollowUp key={one.id} commitment={one} />)
          ) : (
            <Empty title={say('followUps.none')}>{say('followUps.noneHint')}</Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function FollowUp({ commitment: { id, agent, kind, text, dueAt, trust } }: { commitment: Commitment }) {
  const dismiss = async () => {
    await settle({ agent, id }, { status: 'dismissed' });
    const until = () => new Date(Math.max(Date.parse(dueAt), Date.now() + 60_000)).toISOString();
    toast(say('followUps.dismissed'), () => settle({ agent, id }, { status: 'snoozed', until: until() }));
  };
  return (
    <article class="card">
      <b dir="auto">{text}</b>
      <p class="row">
        <small>
          {say(kind === 'promise' ? 'followUps.promised' : 'followUps.asks', { when: when(dueAt) })}
        </small>
        <Outside trust={trust} />
      </p>
      <div class="row quiet-actions">
        <Snooze agent={agent} id={id} />
        <button type="button" class="plain" onClick={() => attempt(dismiss)}>
          {say('followUps.dismiss')}
        </button>
      </div>
    </article>
  );
}
