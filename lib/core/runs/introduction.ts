import { oneLine } from '../../text/note-lines.ts';
import { readProfile } from '../accounts/profile.ts';
import { type PromptFile, readStandardFiles, trustedText } from '../workspace/prompt-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type BriefingSection, describeSections, standingIn } from './briefing.ts';

/** USER.md opens with the user's name, what to call them and their language. */
const MAX_OPENING_LINES = 3;
const LINE_CHARS = 120;

/** No more of USER.md than this is looked through for its opening. */
const OPENING_CHARS = 2000;

const HEADING = /^#{1,6}\s.*$/m;
const LIST_ITEM = /^[-*+]\s+/;
const BLANK_FIELD = /[:：]\**$/;

const LANGUAGE_NAMES = new Intl.DisplayNames('en', { type: 'language' });

/** Tells a model whom it writes for. `files` need not hold USER.md if the model is shown that file anyway. */
export function introduction(language: string | null, files: PromptFile[]): BriefingSection {
  const file = files.find(({ name }) => name === 'USER.md');
  const opening = file ? openingLines(trustedText(file)) : [];
  const lines: BriefingSection['lines'] = opening.map((line) => [line, '']);
  if (language !== null)
    lines.push([
      'Their language',
      `${LANGUAGE_NAMES.of(language)}. Write for them in it, unless they use or ask for another.`,
    ]);
  return { title: 'The user', lines, standing: true };
}

/** The introduction as text, for a model call outside a run. It is empty if nothing is known of the user. */
export async function readIntroduction(workspace: Workspace): Promise<string> {
  const [{ language }, files] = await Promise.all([
    readProfile(workspace.user),
    readStandardFiles(workspace, ['USER.md']),
  ]);
  return describeSections(standingIn([introduction(language, files)]));
}

/**
 * The start of the first section that has any text: its list if it has one, and otherwise its prose. This goes by the
 * file's shape and not its words, so it finds the name in any language.
 */
function openingLines(text: string): string[] {
  const sections = text.slice(0, OPENING_CHARS).split(HEADING);
  const lines = (sections.find((section) => section.trim() !== '') ?? '')
    .split('\n')
    .map((line) => line.trim());
  const items = lines.filter((line) => LIST_ITEM.test(line));
  return (items.length > 0 ? items : lines)
    .map((line) => line.replace(LIST_ITEM, ''))
    .filter((line) => line !== '' && !BLANK_FIELD.test(line))
    .slice(0, MAX_OPENING_LINES)
    .map((line) => oneLine(line, LINE_CHARS));
}
