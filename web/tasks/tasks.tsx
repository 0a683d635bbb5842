import { linkTo, type ScreenProps } from '../core/place.ts';
import { Tabs } from '../parts/states.tsx';
import { Board } from './board.tsx';
import { Card } from './card.tsx';
import { Heartbeat } from './heartbeat.tsx';
import { Plans } from './plans.tsx';

export function Tasks({ agent, at: [view, id] }: ScreenProps) {
  if (view === 'card' && id) return <Card key={id} agent={agent} id={id} />;
  return (
    <>
      <Tabs
        label="Views"
        current={['plans', 'heartbeat'].indexOf(view ?? '') + 1}
        tabs={[
          ['Board', linkTo('tasks')],
          ['Schedules', linkTo('tasks', 'plans')],
          ['Heartbeat', linkTo('tasks', 'heartbeat')],
        ]}
      />
      {view === 'plans' ? (
        <Plans agent={agent} />
      ) : view === 'heartbeat' ? (
        <Heartbeat agent={agent} />
      ) : (
        <Board agent={agent} />
      )}
    </>
  );
}
