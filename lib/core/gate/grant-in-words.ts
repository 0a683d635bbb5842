import type { Words } from '../../text/words.ts';
import { argumentLines, onOneLine, spaced } from '../runs/call-in-words.ts';
import { type Grant, isOpen } from './grants.ts';
import { isAsGranted, type ScheduleFacts } from './schedules.ts';

export const NAME_CHARS = 200;

/** Says what a tool does, as in "open web pages". */
export function toolInWords(tool: string, words: Words): string {
  const [connector = '', ...name] = tool.split('/');
  return name.length > 0
    ? words.say('grant.connectorTool', { connector, name: spaced(name.join('/')) })
    : words.say('grant.tool', { tool, name: spaced(tool) });
}

/** A permission is paused once its schedule has gone, or an open one once its schedule has been rewritten. */
export function isPaused(grant: Grant, schedule: ScheduleFacts | undefined): boolean {
  return grant.scheduleId !== null && (isOpen(grant) ? !isAsGranted(grant, schedule) : !schedule);
}

/** Describes a standing permission for the owner. The first line stands alone. */
export function grantInWords(grant: Grant, schedule: ScheduleFacts | undefined, words: Words): string {
  const { fixed, free, allFree, dailyLimit } = grant;
  const action = toolInWords(grant.tool, words);
  return [
    schedule
      ? words.say('grant.bySchedule', { action, schedule: onOneLine(schedule.name, NAME_CHARS) })
      : words.say('grant.anywhere', { action }),
    ...argumentLines(fixed, words),
    allFree && words.say(Object.keys(fixed).length === 0 ? 'grant.allFree' : 'grant.restFree'),
    !allFree && free.length > 0 && words.say('grant.free', { names: words.list(free.map(spaced)) }),
    dailyLimit !== null && words.say('grant.limit', { limit: dailyLimit }),
    isPaused(grant, schedule) && words.say(schedule ? 'grant.rewritten' : 'grant.orphaned'),
  ]
    .filter(Boolean)
    .join('\n');
}
