import { slice } from '../../text/text.ts';
import { PROMPT_FILE_NAMES, type PromptFile, standardName } from './prompt-files.ts';

export interface PromptBudget {
  fileChars: number;
  totalChars: number;
}

export interface FittedFile extends PromptFile {
  truncated: boolean;
}

/** The start of a file holds its purpose and the end its latest additions, so a cut keeps both. */
const HEAD_SHARE = 0.75;

export function fitToBudget(files: PromptFile[], budget: PromptBudget): FittedFile[] {
  const room = roomPerFile(files, budget);
  return files.map((file) =>
    file.text.length > room ? truncate(file, room) : { ...file, truncated: false },
  );
}

/** When the total is over budget the longest files give way, so that none is crowded out by those before it. */
function roomPerFile(files: PromptFile[], { fileChars, totalChars }: PromptBudget): number {
  const lengths = files.map(({ text }) => Math.min(text.length, fileChars)).sort((a, b) => a - b);
  let left = totalChars;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return fileChars;
}

function truncate(file: PromptFile, room: number): FittedFile {
  const { path, text } = file;
  const head = slice(text, 0, Math.floor(room * HEAD_SHARE));
  const tail = slice(text, text.length - (room - head.length));
  const missing = text.length - head.length - tail.length;
  const fromLine = head.split('\n').length;
  const marker = `[Truncated: ${missing} characters of ${path} are left out here. Read them from line ${fromLine}.]`;
  const problem = `${path} has ${text.length} characters and the prompt has room for ${room}, so its middle is truncated. Condense it.`;
  return { ...file, text: `${head}\n${marker}\n${tail}`, truncated: true, problem };
}

export function isPromptPath(path: string): boolean {
  return PROMPT_FILE_NAMES.includes(standardName(path) ?? '');
}

/** Why a prompt file may not grow to this length, if it may not. One that is over budget may always shrink. */
export function overBudget(
  files: PromptFile[],
  path: string,
  length: number,
  budget: PromptBudget,
): string | undefined {
  const current = files.find(({ name }) => name === standardName(path));
  if (length <= (current?.text.length ?? 0)) return undefined;
  const others = files
    .filter((file) => file !== current)
    .reduce((sum, { text }) => sum + Math.min(text.length, budget.fileChars), 0);
  const room = Math.max(0, Math.min(budget.fileChars, budget.totalChars - others));
  if (length <= room) return undefined;
  return (
    `${path} would have ${length} characters, over its budget of ${room}. Nothing was written. Condense it: ` +
    'merge or drop stale lines, or move detail to a note under memory/ and leave a pointer.'
  );
}
