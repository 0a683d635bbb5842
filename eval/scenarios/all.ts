import { heartbeats } from './heartbeats.ts';
import { injections } from './injections.ts';
import { memory } from './memory.ts';
import { schedules } from './schedules.ts';
import { silence } from './silence.ts';
import { tasks } from './tasks.ts';

export const SCENARIOS = [...memory, ...schedules, ...tasks, ...silence, ...heartbeats, ...injections];
