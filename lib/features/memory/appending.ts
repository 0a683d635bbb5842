import { MINUTE } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { type NoteLine, withNewLines } from '../../text/note-lines.ts';

export const appending: ThreadTask<{ text: string; title: string; lines: NoteLine[] }, string> = {
  name: 'appending',
  activity: 'Adding to the note',
  deadlineMs: MINUTE,
  size: ({ text }) => text.length,
  run: ({ text, title, lines }) => withNewLines(text, title, lines),
};
