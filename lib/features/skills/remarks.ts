import { posix } from 'node:path';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { CheckedCall, ToolContext, ToolResult } from '../../core/runs/tool.ts';
import { readSkillFile } from '../../core/workspace/skill-file.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import { pathIn } from '../files/index.ts';
import { lackNotes } from './briefing.ts';
import { readCatalog } from './catalog.ts';
import { Located } from './outside.ts';
import { folderNameOf } from './scan.ts';

/** Tells the model the flaws of a skill that it has written, and what one that it has read still lacks. */
export async function withRemarks(
  { tool, input }: CheckedCall,
  result: ToolResult,
  context: ToolContext,
): Promise<ToolResult | undefined> {
  const given = result.changed ?? Located.safeParse(input).data?.path;
  if (given === undefined || result.isError || !isSkillFile(given)) return undefined;

  const path = (await pathIn(context.workspace, given)) ?? given;
  const file = result.changed && tool.effect === 'write' ? await context.workspace.read(path) : undefined;
  const remarks = [
    ...(file ? readSkillFile(file.body, folderNameOf(path)).flaws : []),
    ...(result.content.includes('{baseDir}') ? [`{baseDir} is ${posix.dirname(path)}.`] : []),
    ...(tool.effect === 'read' ? await lacksAt(path, context) : []),
  ];
  return remarks.length > 0
    ? { ...result, content: `${result.content}\n\n[${remarks.join(' ')}]` }
    : undefined;
}

async function lacksAt(path: string, context: ToolContext): Promise<string[]> {
  const agent = (await requireAgent(context.user, context.agent)).value;
  const skill = (await readCatalog(context, agent)).find(({ location }) => location === path);
  return skill ? lackNotes(context, agent, skill) : [];
}
