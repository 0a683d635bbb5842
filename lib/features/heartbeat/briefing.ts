import type { BriefingSection } from '../../core/runs/briefing.ts';
import { openItems } from '../../core/workspace/checklist.ts';
import { type PromptFile, trustedText } from '../../core/workspace/prompt-files.ts';
import { oneLine } from '../../text/note-lines.ts';

const MAX_ITEMS = 10;

/** Tells a chat what the heartbeat is watching. */
export function checklistBriefing(checklist: PromptFile | undefined): BriefingSection {
  const items = checklist ? openItems(trustedText(checklist)) : [];
  const lines: BriefingSection['lines'] = items
    .slice(0, MAX_ITEMS)
    .map(({ text }) => [oneLine(text, 160), '']);
  if (items.length > MAX_ITEMS) lines.push(['Not shown', `${items.length - MAX_ITEMS} more.`]);
  return { title: 'Open in HEARTBEAT.md', lines };
}
