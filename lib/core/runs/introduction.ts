import { oneLine } from '../../text/note-lines.ts';
import { readProfile } from '../accounts/profile.ts';
import { type PromptFile, readStandardFiles, trustedText } from '../workspace/prompt-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type BriefingSection, describeSections, standingIn } from './briefing.ts';

/**
 * The fields of USER.md that say what to call the user, as the templates label them and as they are written in Chinese.
 * A run that is not shown the file is told nothing else of it.
 */
const NAME_FIELDS = new Set([
  'name',
  'address them as',
  'what to call them',
  'preferred name',
  '姓名',
  '名字',
  '称呼',
  '稱呼',
]);
const MAX_NAME_LINES = 2;
const NAME_CHARS = 80;

/** No more of USER.md than this is looked through for a name. */
const OPENING_CHARS = 4000;

const FIELD = /^(?:[-+] )?([^:：]{1,30})[:：](.+)$/;

const LANGUAGE_NAMES = new Intl.DisplayNames('en', { type: 'language' });

/** Tells a model whom it writes for. `files` need not hold USER.md if the model is shown that file anyway. */
export function introduction(language: string | null, files: PromptFile[]): BriefingSection {
  const file = files.find(({ name }) => name === 'USER.md');
  const lines = file ? namesIn(trustedText(file)) : [];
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

function namesIn(text: string): BriefingSection['lines'] {
  const fields = text
    .slice(0, OPENING_CHARS)
    .split('\n')
    .flatMap((line): BriefingSection['lines'] => {
      const [, label = '', value = ''] = FIELD.exec(line.replaceAll('*', '').trim()) ?? [];
      return NAME_FIELDS.has(label.trim().toLowerCase()) ? [[label.trim(), oneLine(value, NAME_CHARS)]] : [];
    });
  // The user's own fields come first. A later one with the same label is likely to be about someone else.
  return fields
    .filter(([label], index) => fields.findIndex(([one]) => one === label) === index)
    .slice(0, MAX_NAME_LINES);
}
