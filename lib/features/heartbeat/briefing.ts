import type { BriefingSection } from '../../core/runs/briefing.ts';
import type { LoadContext } from '../../core/runs/contexts.ts';
import { readChecklist } from '../../core/workspace/checklist.ts';
import { trustedText } from '../../core/workspace/prompt-files.ts';
import { oneLine } from '../../text/note-lines.ts';
import { checklistOf } from './checklist.ts';
import { NAME } from './outline.ts';

const MAX_ITEMS = 10;

/** The text of each entry that is acted on. A file with nothing open costs a turn no read. */
export async function loadWatched({ user, agent, standardFiles }: LoadContext): Promise<string[]> {
  const file = (await standardFiles).find(({ name }) => name === NAME);
  if (!file || readChecklist(trustedText(file)).every(({ box }) => box === 'ticked')) return [];
  const { items } = await checklistOf(user, agent, file);
  return items.flatMap(({ readBy, text, lines }) =>
    readBy === 'unread' ? [...new Set(lines.map(({ block }) => block))].map((block) => block.text) : text,
  );
}

/** Tells a chat what the heartbeat is watching. */
export function checklistBriefing(watched: string[]): BriefingSection {
  const lines: BriefingSection['lines'] = watched.slice(0, MAX_ITEMS).map((text) => [oneLine(text, 160), '']);
  if (watched.length > MAX_ITEMS) lines.push(['Not shown', `${watched.length - MAX_ITEMS} more.`]);
  return { title: 'Open in HEARTBEAT.md', lines };
}
