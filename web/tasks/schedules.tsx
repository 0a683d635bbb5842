import type { Schedule } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { inWords, when } from '../core/words.ts';
import { Empty, Loaded, Outside } from '../parts/states.tsx';

export function Schedules({ agent, current }: { agent: string; current: string }) {
  const data = useData(agent, ['schedules'], () => api.list('GET /v1/agents/{agent}/schedules', { agent }));
  const soonestFirst = (a: Schedule, b: Schedule) => (a.nextRunAt ?? 'z').localeCompare(b.nextRunAt ?? 'z');
  return (
    <>
      <a class="button" href={linkTo('tasks', 'schedule', 'new')}>
        {say('schedules.new')}
      </a>
      <Loaded data={data}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title={say('schedules.none')}>{say('schedules.noneHint')}</Empty>
          ) : (
            <ul class="list">
              {items.toSorted(soonestFirst).map((one) => (
                <li key={one.id}>
                  <a href={linkTo('tasks', 'schedule', one.id)} aria-current={one.id === current && 'page'}>
                    <b class="two-lines" dir="auto">
                      {one.reminder ?? one.name}
                    </b>
                    <small>{inWords(one)}</small>
                    <Standing schedule={one} />
                  </a>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </>
  );
}

/** When a schedule next runs, and whether it is in trouble. */
export function Standing({ schedule }: { schedule: Schedule }) {
  const { nextRunAt, enabled, failures, reminder, trust, checks } = schedule;
  return (
    <span class="row">
      {nextRunAt ? (
        schedule.schedule.kind !== 'at' && <small>{say('timing.next', { when: when(nextRunAt) })}</small>
      ) : (
        <span class="tag">{say(enabled ? 'schedules.spent' : 'schedules.paused')}</span>
      )}
      {failures > 0 && <span class="tag problem">{say('schedules.failures', { count: failures })}</span>}
      {checks?.failing && <span class="tag problem">{say('common.notWorking')}</span>}
      {!reminder && <Outside trust={trust} />}
    </span>
  );
}
