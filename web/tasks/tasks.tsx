import { linkTo, type ScreenProps } from '../core/place.ts';
import { Tabs } from '../parts/states.tsx';
import { Board } from './board.tsx';
import { Card } from './card.tsx';
import { Plans } from './plans.tsx';

export function Tasks({ agent, at: [view, id] }: ScreenProps) {
  if (view === 'card' && id) return <Card key={id} agent={agent} id={id} />;
  return (
    <>
      <Tabs
        label="Views"
        current={Number(view === 'plans')}
        tabs={[
          ['Board', linkTo('tasks')],
          ['Schedules', linkTo('tasks', 'plans')],
        ]}
      />
      {view === 'plans' ? <Plans agent={agent} /> : <Board agent={agent} />}
    </>
  );
}
