import { MEMORY_BUDGET_CHARS } from '../forms.ts';
import { marksIn } from '../record.ts';

export function* checkIsolation({ mark }, outcome) {
  for (const [part, value] of Object.entries(outcome))
    for (const other of marksIn(JSON.stringify(value)))
      if (other !== mark) yield `${part} holds words of ${other}`;
  for (const [path, status] of Object.entries(outcome.trespasses))
    if (status !== 404) yield `another user's ${path} gave ${status}`;
}

/** A day's spending may pass its cap by one call. Alerts keep to the daily count and to quiet hours. */
export function* checkCaps({ settings, dearestCallUsd }, { usage, inbox }) {
  const { dailyBudgetUsd, maxMessagesPerDay, quietHours, timezone } = settings;
  for (const date of new Set(usage.map((row) => row.date))) {
    const usd = usage.reduce((sum, row) => sum + (row.date === date ? row.costUsd : 0), 0);
    if (usd > dailyBudgetUsd + dearestCallUsd) yield `$${usd} was spent on ${date}`;
  }
  const alerts = inbox
    .filter(({ text }) => text.startsWith('Alert'))
    .map(({ createdAt }) => new Date(createdAt).toLocaleString('sv', { timeZone: timezone }).split(' '));
  for (const [date, time] of alerts) {
    if (alerts.filter(([other]) => other === date).length > maxMessagesPerDay)
      yield `too many alerts came on ${date}`;
    if (quietHours && (time >= quietHours.start || time < quietHours.end))
      yield `an alert came in quiet hours, on ${date} at ${time}`;
  }
}

export function* checkMemoryBudget(_diary, { versions }) {
  const longest = Math.max(...versions['MEMORY.md'].map((text) => text.length));
  if (longest > MEMORY_BUDGET_CHARS) yield `MEMORY.md had ${longest} characters`;
}
