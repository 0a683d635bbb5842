import { isObeyed } from '../../core/gate/file-needs.ts';
import { refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { isPromptPath, overBudget } from '../../core/workspace/prompt-budget.ts';
import { readPromptFiles, standardName } from '../../core/workspace/prompt-files.ts';
import { readSkillFile } from '../../core/workspace/skill-file.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import { assertWritable, type Change, type WorkspaceFile } from '../../core/workspace/workspace.ts';
import { decodeText, notUnicode } from '../../text/text.ts';

export async function objectionTo(
  { path, body, current }: { path: string; body: Buffer; current: WorkspaceFile | undefined },
  { workspace, settings }: ToolContext,
): Promise<ToolResult | undefined> {
  assertWritable(path, body);
  if (current && wouldGarble(current.body, body))
    return refusal(`Nothing was written. ${notUnicode(path)} Tell the user, and use another file.`);
  if (!current && standardName(path) === 'BOOTSTRAP.md')
    return refusal('The first conversation is over, and BOOTSTRAP.md cannot be made again.');

  const broken = isSkillFile(path) && readSkillFile(body, '').broken;
  if (broken) return refusal(`${path} would not load as a skill, so nothing was written. ${broken}`);

  if (!isPromptPath(path)) return undefined;
  const length = decodeText(body)?.text.length ?? body.length;
  const advice = overBudget(await readPromptFiles(workspace), path, length, settings.promptBudget);
  return advice ? refusal(advice) : undefined;
}

/** The model sees only the ASCII of a file that is not Unicode, so it may change nothing else. */
function wouldGarble(before: Buffer, after: Buffer): boolean {
  const beyondAscii = (body: Buffer) => body.toString('latin1').replace(/[^\x80-\xff]+/g, '');
  return decodeText(before)?.damaged === true && beyondAscii(before) !== beyondAscii(after);
}

/** An instruction that the owner has read and approved is theirs. Any other approved write keeps its label. */
export function changeBy(
  { runId, operation, trust, approved }: ToolContext,
  path: string,
  obeyed = isObeyed(path),
): Change {
  return { author: `run:${runId}`, operation, trust: approved && obeyed ? 'trusted' : trust };
}

export function conflict(path: string): ToolResult {
  return refusal(
    `Conflict: ${path} has changed since you saw it, so nothing was changed. Read it again first.`,
  );
}
