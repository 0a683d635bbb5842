import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { diceOf } from './dice.ts';
import { markOf } from './record.ts';

const ZONES = [
  'Europe/Berlin',
  'Pacific/Auckland',
  'America/New_York',
  'Europe/London',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
  'America/Santiago',
];

/** Visits a day. An idle user sets up, and never comes back. */
const VISITS = { busy: 0.3, thrifty: 0.1, watchful: 0.04, casual: 0.07, idle: 0 };
const HABITS = [
  'busy',
  'thrifty',
  'watchful',
  'casual',
  'idle',
  'casual',
  'casual',
  'thrifty',
  'casual',
  'idle',
];

/** Of each ten users, those who pair a chat and those who watch a page. Two share each service. */
const PAIRED = [0, 1, 3, 5, 6, 8];
const WATCHING = [0, 3];
const CHANNELS = ['telegram', 'slack', 'feishu'];

const DEEDS = { chat: 8, note: 3, list: 3, task: 3, importNotes: 2, oneOff: 2, rename: 1 };

/** Visits share these with each other and with the schedules, so that they collide. */
const SLOT_MS = 30 * MINUTE;

/** Nobody acts this near the end, so that all work can finish. */
const CALM_MS = 12 * HOUR;

export function profilesOf({ users, connected }) {
  return Array.from({ length: users }, (_, index) => {
    const habit = HABITS[index % HABITS.length];
    const settings = {
      timezone: ZONES[index % ZONES.length],
      dailyBudgetUsd: habit === 'thrifty' ? 0.06 : 10,
      maxMessagesPerDay: habit === 'watchful' ? 1 : 20,
      quietHours: habit === 'watchful' ? { start: '22:00', end: '07:00' } : null,
    };
    const place = index < connected ? index % HABITS.length : undefined;
    const turn = PAIRED.indexOf(place) + Math.floor(index / HABITS.length);
    const channel = PAIRED.includes(place) ? CHANNELS[turn % CHANNELS.length] : undefined;
    return { index, mark: markOf(index), habit, settings, channel, watches: WATCHING.includes(place) };
  });
}

/** Who does what and when, as `[instant, visits]` in order. */
export function planOf(form, seed) {
  const dice = diceOf(seed, 0);
  const deeds = Object.entries(DEEDS).flatMap(([deed, weight]) => Array(weight).fill(deed));
  const start = Date.parse(form.start);
  const plan = [];
  for (let at = start + SLOT_MS; at < start + form.days * DAY - CALM_MS; at += SLOT_MS) {
    const visits = profilesOf(form)
      .filter(({ habit }) => dice.chance((VISITS[habit] * form.pace * SLOT_MS) / DAY))
      .map(({ index }) => ({ index, deeds: [dice.pick(deeds), dice.pick(deeds)] }));
    plan.push([at, visits]);
  }
  return plan;
}
