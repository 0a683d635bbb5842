import { posix } from 'node:path';
import { lineChanges } from '../../core/gate/diffs.ts';
import { isObeyed } from '../../core/gate/file-needs.ts';
import { lineIfCut, onOneLine } from '../../core/runs/call-in-words.ts';
import type { CallInWords, Need, ToolContext } from '../../core/runs/tool.ts';
import { trustOfLines } from '../../core/workspace/labels.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import type { FileChange } from '../../core/workspace/unified-diff.ts';
import type { MessageKey } from '../../text/catalogues/index.ts';
import { decodeText } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';

/** Of the lines that a change adds, and of those that it removes, this many are shown. The diff has the rest. */
const MAX_LINES_SHOWN = 8;
const LINE_CHARS = 300;
const PATH_CHARS = 1024;
/** A larger change is only named. */
const MAX_COMPARED_CHARS = 200_000;

const STANDARD_FILES: Record<string, MessageKey> = {
  'USER.md': 'file.user',
  'MEMORY.md': 'file.memory',
  'AGENTS.md': 'file.agents',
  'SOUL.md': 'file.soul',
  'IDENTITY.md': 'file.identity',
  'TOOLS.md': 'file.tools',
  'HEARTBEAT.md': 'file.heartbeat',
  'BOOTSTRAP.md': 'file.bootstrap',
};

export const FEEDBACK = '.memory/feedback.md';

/** What the owner calls a file: the agent's own by what they hold, and any other by its path. */
export function fileInWords(path: string, words: Words): string {
  const standard = STANDARD_FILES[standardName(path) ?? ''];
  if (standard) return words.say(standard);
  if (path === FEEDBACK) return words.say('file.feedback');
  if (path.startsWith('.memory/decisions/')) return words.say('file.decisions');
  if (isSkillFile(path) && path.includes('/'))
    return words.say('file.skill', { name: onOneLine(posix.basename(posix.dirname(path)), PATH_CHARS) });
  return path === ''
    ? words.say('file.workspace')
    : words.say('file.named', { path: onOneLine(path, PATH_CHARS) });
}

/** Makes the `inWords` of a tool that is described by its path alone. */
export function pathInWords(key: 'file.read' | 'file.list' | 'file.attach' | 'file.delete') {
  return async ({ path = '' }: { path?: string }, { words }: ToolContext, needs: Need[]) => ({
    text: words.say(key, { what: fileInWords(needs[0]?.change?.path ?? path, words) }),
  });
}

/** A line of a file as a person would read it out, with no list mark. */
export function lineInWords(line: string): string {
  return onOneLine(line.replace(/^\s*[-*+]\s+/, ''), LINE_CHARS);
}

/** Describes a write or an edit by what it would do to the file. */
export async function changeInWords(
  { path: given }: { path: string },
  { words, workspace }: ToolContext,
  [need]: Need[],
): Promise<CallInWords> {
  if (!need?.change) return { text: words.say('file.change', { what: fileInWords(given, words) }) };
  const { change, act } = need;
  const what = fileInWords(change.path, words);
  if (act === 'delete' || act === 'retire') return { text: words.say('file.empty', { what }) };

  const current = await workspace.read(change.path);
  const isLarge = (change.before?.length ?? 0) + (change.after?.length ?? 0) > MAX_COMPARED_CHARS;
  if (isLarge || (current && !decodeText(current.body)))
    return { text: words.say(current ? 'file.change' : 'file.create', { what }) };
  const isScript = act === 'instruct' && !isObeyed(change.path);
  const lines = [...describe(change, what, words), ...(isScript ? [words.say('file.obeyed_script')] : [])];
  return { text: lines.join('\n'), trust: trustOfLines(current?.untrusted ?? []) };
}

function describe(change: FileChange, what: string, words: Words): string[] {
  const changed = lineChanges(change);
  const hasWords = (line: string) => line.trim() !== '' && line !== '---';
  const isNew = change.before === undefined;
  const lines = isNew && isSkillFile(change.path) ? withoutFieldNames(changed.added, change) : changed.added;
  const [added, removed] = [lines.filter(hasWords), changed.removed.filter(hasWords)];
  const [first] = added;
  if (!isNew && first !== undefined && added.length === 1 && removed.length === 0)
    return [
      words.say('file.add_line', { what, line: lineInWords(first) }),
      ...lineIfCut(added, LINE_CHARS, words),
    ];

  const shown = (lines: string[], key: 'file.added' | 'file.removed') =>
    lines.slice(0, MAX_LINES_SHOWN).map((line) => words.say(key, { line: lineInWords(line) }));
  const details = isNew
    ? added.slice(0, MAX_LINES_SHOWN).map((line) => words.say('file.quoted', { text: lineInWords(line) }))
    : [...shown(removed, 'file.removed'), ...shown(added, 'file.added')];
  const count = added.length + removed.length - details.length;
  return [
    words.say(isNew ? 'file.create' : 'file.change', { what }),
    ...details,
    ...(count > 0 ? [words.say('file.more_lines', { count })] : []),
    ...lineIfCut(added.slice(0, MAX_LINES_SHOWN), LINE_CHARS, words),
  ];
}

/** A new skill is named in the first line already, and its description reads as well without its label. */
function withoutFieldNames(lines: string[], { path }: FileChange): string[] {
  const named = `name: ${posix.basename(posix.dirname(path))}`;
  return lines.filter((line) => line !== named).map((line) => line.replace(/^description: /, ''));
}
