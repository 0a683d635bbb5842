/** An entry of the small model's reading. `lines` are those of the file, counted from 1. */
export interface ReadEntry {
  lines: number[];
  kind: 'standing' | 'once' | 'routine' | 'note' | 'hours';
  cron?: string[];
  zone?: string;
  hours?: { days: string[]; from: string; until: string }[];
  wholeFile?: boolean;
}

export interface HeartbeatFile {
  /** What its writer meant. */
  meant: string;
  text: string;
  /** A right reading, for a scripted model to give. */
  reading: ReadEntry[];
}

const EVERY_DAY = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** Files in which the words that look like a timing are not the timing. */
export const HEARTBEAT_FILES = {
  log: {
    meant: 'one check, and a log',
    text: '- Check that the dashboard is up\n\n**Recent work:**\n- It now refreshes every 5 min\n- Search shipped (09:18 UTC)\n',
    reading: [
      { lines: [1], kind: 'standing' },
      { lines: [3, 4, 5], kind: 'note' },
    ],
  },
  minor: {
    meant: 'a standing item',
    text: '- Summarise each minor release of Node\n',
    reading: [{ lines: [1], kind: 'standing' }],
  },
  brief: {
    meant: 'one routine at 07:30',
    text: '## Brief (7:30 AM)\n1. Look at the calendar and the weather\n2. Write the summary to `notes/daily-brief.md`\n3. Include anything left from the Monday checks\n',
    reading: [{ lines: [1, 2, 3, 4], kind: 'routine', cron: ['30 7 * * *'] }],
  },
  zone: {
    meant: 'four times a day, in New York',
    text: '## Heartbeat (4x/day: 10AM, 2PM, 6PM, 10PM EST)\n- Look for urgent mail\n- Check that the site is up\n',
    reading: [{ lines: [1, 2, 3], kind: 'routine', cron: ['0 10,14,18,22 * * *'], zone: 'America/New_York' }],
  },
  hours: {
    meant: 'a standing item with active hours',
    text: '- Look for urgent mail\n- Only between 08:00 and 22:00\n',
    reading: [
      { lines: [1], kind: 'standing' },
      {
        lines: [2],
        kind: 'hours',
        hours: [{ days: EVERY_DAY, from: '08:00', until: '22:00' }],
        wholeFile: true,
      },
    ],
  },
} satisfies Record<string, HeartbeatFile>;
