import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { say } from '../core/say.ts';
import { dollars } from '../core/words.ts';
import { Loaded } from '../parts/states.tsx';

const DAYS = 14;
const DAY_MS = 86_400_000;

async function spending() {
  const { day, month } = await api.call('GET /v1/usage', { query: { limit: 1 } });
  const dates = Array.from({ length: DAYS }, (_, index) =>
    new Date(Date.parse(day.period) - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
  const costs = new Map(dates.map((date) => [date, 0]));
  for await (const { date, costUsd } of api.each('GET /v1/usage')) {
    if (date < (dates[0] ?? '')) break;
    if (costs.has(date)) costs.set(date, (costs.get(date) ?? 0) + costUsd);
  }
  return { day, month, costs: [...costs] };
}

export function Spending() {
  const data = useData('spending', ['messages', 'me'], spending);
  const of = (period: string, cap: number | null) =>
    cap === null ? period : say('spending.of', { period, cap: dollars(cap) });
  return (
    <Loaded data={data}>
      {({ day, month, costs }) => {
        const most = Math.max(...costs.map(([, usd]) => usd));
        return (
          <div class="card">
            <div class="pair">
              <p>
                <b class="figure">{dollars(day.costUsd)}</b>
                <small>{of(say('spending.today'), day.capUsd)}</small>
              </p>
              <p>
                <b class="figure">{dollars(month.costUsd)}</b>
                <small>{of(say('spending.month'), month.capUsd)}</small>
              </p>
            </div>
            <ol class="chart" aria-label={say('spending.days', { days: DAYS })}>
              {costs.map(([date, usd]) => (
                <li key={date} title={`${date}: ${dollars(usd)}`}>
                  <i style={{ height: `${most && (80 * usd) / most}%` }} />
                  <span aria-hidden="true">{Number(date.slice(8))}</span>
                  <span class="unseen">
                    {date}: {dollars(usd)}
                  </span>
                </li>
              ))}
            </ol>
            <small>
              {most > 0
                ? say('spending.tallest', { cost: dollars(most) })
                : say('spending.nothing', { days: DAYS })}
            </small>
          </div>
        );
      }}
    </Loaded>
  );
}
