import { useAction } from './core/action.ts';
import { api } from './core/api.ts';
import { kept, useKept } from './core/kept.ts';
import { deviceZone } from './core/profile.ts';
import { say } from './core/say.ts';
import { zoneName } from './core/words.ts';

const DECLINED = 'declined-zone';

/** Whether two zones keep the same time now and through the coming year, as Paris and Berlin do. */
function keepSameTime(one: string, other: string): boolean {
  const months = Array.from({ length: 12 }, (_, month) => new Date(Date.now() + month * 30 * 86_400_000));
  return months.every(
    (date) => date.toLocaleString('en', { timeZone: one }) === date.toLocaleString('en', { timeZone: other }),
  );
}

/** A new zone moves the user's reminders, so the device only offers its own. */
export function ZoneOffer({ chosen }: { chosen: string }) {
  const [here, action] = [deviceZone(), useAction()];
  useKept(DECLINED);
  const pair = `${chosen} ${here}`;
  if (kept.get(DECLINED) === pair || keepSameTime(chosen, here)) return null;
  const zones = { here: zoneName(here), chosen: zoneName(chosen) };
  return (
    <div>
      <p>{action.problem ?? say('zone.differs', zones)}</p>
      <button
        type="button"
        class="plain"
        onClick={() => action.run(() => api.call('PATCH /v1/me', { json: { timezone: here } }))}
      >
        {say('zone.use', zones)}
      </button>
      <button type="button" class="plain" onClick={() => kept.set(DECLINED, pair)}>
        {say('zone.keep', zones)}
      </button>
    </div>
  );
}
