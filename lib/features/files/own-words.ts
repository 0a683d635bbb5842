import { z } from 'zod';
import { localTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { lineChanges } from '../../core/gate/diffs.ts';
import { needOf } from '../../core/gate/file-needs.ts';
import { withOwnWordsNote } from '../../core/runs/clean-call.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import type { CleanDraft, CleanTarget, Effect, ToolContext, ToolResult } from '../../core/runs/tool.ts';
import { carryLabels } from '../../core/workspace/labels.ts';
import { standardName } from '../../core/workspace/prompt-files.ts';
import { type Line, labelledLines } from '../../core/workspace/revise.ts';
import type { FileChange } from '../../core/workspace/unified-diff.ts';
import { rewriting } from '../../core/workspace/with-text.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import { inThread } from '../../platform/threads.ts';
import { bufferOf, decodeText } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import { FEEDBACK, fileInWords, lineInWords } from './in-words.ts';
import { applyLineEdits, type Edited, LineEdit } from './line-edits.ts';
import instructions from './prompts/own-words.md';
import { resolvePath } from './tool-path.ts';
import { changeBy, conflict, objectionTo } from './write-checks.ts';

/** The files that a clean call may change, each with what the small model is told that it holds. */
const TARGETS = new Map([
  ['USER.md', 'The user: their name, their preferences, and the people and places in their life.'],
  ['MEMORY.md', 'The current goal, lasting facts, and under Constraints, what must never be done.'],
  ['AGENTS.md', "Under Lessons, how to work: the user's corrections, and better ways of doing things."],
  [FEEDBACK, "The user's corrections."],
]);

const MAX_FILE_BYTES = 200_000;
/** The small model is shown the last lines that fit in this. */
const MAX_SHOWN_CHARS = 30_000;

const Answer = z.object({ stated: z.enum(['all', 'part', 'none']), lines: z.array(LineEdit) });

const operationOf = ({ operation }: ToolContext) => `${operation}-own`;

export async function fileTarget(
  { path: given }: { path: string },
  { workspace }: ToolContext,
): Promise<CleanTarget | undefined> {
  const path = await resolvePath(workspace, given);
  const name = standardName(path) ?? path;
  return TARGETS.has(name) ? { name, draft: (words, context) => draft(path, words, context) } : undefined;
}

async function draft(
  path: string,
  ownersWords: string,
  context: ToolContext,
): Promise<CleanDraft | undefined> {
  const current = await context.workspace.read(path);
  if (current && (current.body.length > MAX_FILE_BYTES || decodeText(current.body)?.damaged !== false))
    return undefined;

  const lines = labelledLines(current);
  const shown = lastThatFit(lines.filter(({ text, trust }) => trust === 'trusted' && text.trim() !== ''));
  const input = await questionOn(path, shown, ownersWords, context);
  const answer = await askSmallModel(context, { purpose: 'own-words', instructions, input, answer: Answer });
  if (!answer.ok || answer.value.stated === 'none') return undefined;
  const edited = applyLineEdits(answer.value.lines, { lines, shown, ownersWords });
  if (!edited) return undefined;

  const isWhole = answer.value.stated === 'all' && !edited.keptOld;
  const text = textOf(edited.lines);
  if (text === textOf(lines)) {
    const run = async () => ({ content: `${path} says this already, and is as it was.` });
    return isWhole ? { input: { path }, needs: [], isWhole, run } : undefined;
  }

  const body = current
    ? bufferOf(await inThread(context.user, rewriting, { bytes: current.body, text }))
    : Buffer.from(text);
  return {
    input: { path, ...lineChanges({ path, before: textOf(lines), after: text }) },
    needs: [needOf(path, current?.body, body)],
    isWhole,
    run: (clean) => save({ path, body, current, edited }, clean),
  };
}

const textOf = (lines: Edited['lines']) => lines.map(({ text }) => `${text}\n`).join('');

function lastThatFit(lines: Line[]): Line[] {
  let room = MAX_SHOWN_CHARS;
  const lastLeftOut = lines.findLastIndex(({ text }) => {
    room -= text.length;
    return room < 0;
  });
  return lines.slice(lastLeftOut + 1);
}

/** JSON keeps each part from posing as another. */
async function questionOn(
  path: string,
  shown: Line[],
  typed: string,
  { user }: ToolContext,
): Promise<string> {
  const file = standardName(path) ?? path;
  const today = localTime(user.clock.now(), (await readProfile(user)).timezone).date;
  const lines = Object.fromEntries(shown.map(({ number, text }) => [number, text]));
  return JSON.stringify({ file, holds: TARGETS.get(file), lines, today, typed }, null, 1);
}

interface Saving {
  path: string;
  body: Buffer;
  current: WorkspaceFile | undefined;
  edited: Edited;
}

async function save(
  { path, body, current, edited }: Saving,
  context: ToolContext,
): Promise<ToolResult | Effect> {
  const objection = await objectionTo({ path, body, current }, context);
  if (objection) return objection;

  const after = textOf(edited.lines);
  const labelled = edited.lines.filter(({ trust }) => trust === 'untrusted');
  const labels = carryLabels({ text: textOf(labelled), untrusted: [[1, labelled.length]] }, after, 'trusted');
  const change = { ...changeBy(context, path), operation: operationOf(context), labels };
  return {
    async perform() {
      const { ok } = await context.workspace.write(path, body, current, change);
      return ok
        ? saved({ path, before: textOf(labelledLines(current)), after }, context.words)
        : conflict(path);
    },
  };
}

/** The result of a clean call whose write landed before a crash. */
export async function recoverOwnWords(path: string, context: ToolContext): Promise<ToolResult | undefined> {
  const { workspace, words } = context;
  const texts: string[] = [];
  for await (const { id, operation, deleted } of workspace.versions(path)) {
    if (texts.length === 0 && operation !== operationOf(context)) continue;
    if (texts.push(deleted ? '' : textOf(labelledLines(await workspace.read(path, id)))) === 2) break;
  }
  const [after, before] = texts;
  return after === undefined ? undefined : withOwnWordsNote(saved({ path, before, after }, words));
}

/** The model is told what was really saved. So is the owner, by code, because a tainted reply may say anything. */
function saved(change: FileChange, words: Words): ToolResult {
  const { path } = change;
  const { added, removed } = lineChanges(change);
  const notice = (code: 'own_words_saved' | 'own_words_removed', lines: string[]) => {
    const quoted = lines.map((line) => words.say('file.quoted', { text: lineInWords(line) }));
    return lines.length > 0
      ? [words.notice(code, { what: fileInWords(path, words), lines: words.list(quoted) })]
      : [];
  };
  const lost = removed.filter((line) => !added.some((one) => one.startsWith(line)));
  return {
    content: [
      `Saved ${path}.`,
      ...removed.map((line) => `Removed: ${line}`),
      ...added.map((line) => `Added: ${line}`),
    ].join('\n'),
    changed: path,
    notices: [...notice('own_words_removed', lost), ...notice('own_words_saved', added)],
  };
}
