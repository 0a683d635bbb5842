import { useRef } from 'preact/hooks';
import { linkTo, type ScreenProps } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Panes } from '../parts/panes.tsx';
import { Tabs } from '../parts/states.tsx';
import { Board } from './board.tsx';
import { Card } from './card.tsx';
import { FollowUps } from './follow-ups.tsx';
import { Heartbeat } from './heartbeat.tsx';
import { SchedulePage } from './schedule.tsx';
import { NewSchedule } from './schedule-form.tsx';
import { Schedules } from './schedules.tsx';
import { NewTask } from './task-form.tsx';

const NEW = 'new';

export function Tasks({ agent, at: [view = '', id = ''] }: ScreenProps) {
  // A card that is opened from among the finished ones leaves those in the list.
  const shelf = useRef<'open' | 'ended'>('open');
  if (view !== 'card') shelf.current = view === 'finished' ? 'ended' : 'open';
  const isPlans = view === 'plans' || view === 'schedule';
  const back = linkTo('tasks', shelf.current === 'ended' ? 'finished' : '');
  return (
    <Panes
      opened={linkTo(view, id)}
      hint={say(view === 'heartbeat' ? 'heartbeat.hint' : isPlans ? 'schedules.hint' : 'tasks.hint')}
      list={
        <>
          <Tabs
            current={view === 'heartbeat' ? 3 : isPlans ? 2 : Number(shelf.current === 'ended')}
            tabs={[
              [say('tasks.open'), linkTo('tasks')],
              [say('tasks.finished'), linkTo('tasks', 'finished')],
              [say('schedules.title'), linkTo('tasks', 'plans')],
              [say('heartbeat.title'), linkTo('tasks', 'heartbeat')],
            ]}
          />
          {view === 'heartbeat' ? (
            <Heartbeat agent={agent} />
          ) : isPlans ? (
            <>
              <Schedules agent={agent} current={id} />
              <FollowUps agent={agent} />
            </>
          ) : (
            <Board key={shelf.current} agent={agent} shelf={shelf.current} current={id} />
          )}
        </>
      }
      detail={
        (view === 'card' &&
          (id === NEW ? <NewTask agent={agent} /> : <Card agent={agent} id={id} back={back} />)) ||
        (view === 'schedule' &&
          (id === NEW ? <NewSchedule agent={agent} /> : <SchedulePage agent={agent} id={id} />))
      }
    />
  );
}
