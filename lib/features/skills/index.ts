import { posix } from 'node:path';
import { defineFeature } from '../../core/feature.ts';
import { wordsOf } from '../../core/messages/message.ts';
import { refusal } from '../../core/runs/tool.ts';
import { readSkillFile } from '../../core/workspace/skill-file.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import { INSTRUCTIONS, MOUNTS, relativePath } from '../files/index.ts';
import { invoke, skillList } from './briefing.ts';
import { readCatalog } from './catalog.ts';
import { checkSkills } from './health.ts';
import { Located, lookOutside, mountsOf, OUTSIDE } from './outside.ts';
import { folderNameOf } from './scan.ts';
import { skillTexts } from './texts.ts';

export { skillList } from './briefing.ts';
export { readCatalog } from './catalog.ts';
export { putOnShelf } from './shelf-files.ts';
export { inBlobs, personalSkills, SHELVES, type Shelf } from './shelves.ts';

/** Folders of instructions that the agent reads when one fits its work. */
export default defineFeature({
  name: 'skills',
  dependsOn: ['files'],
  uses: ['managedSkills'],
  provides: [MOUNTS.add(mountsOf), INSTRUCTIONS.add(skillTexts)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  checks: [{ name: 'skills', examine: { run: checkSkills, healthy: 'Every skill loads.' } }],

  async load(context) {
    const { agentRecord: agent, kind } = context;
    return kind.lean ? undefined : { agent, catalog: await readCatalog(context, agent) };
  },

  async onWake(context, loaded) {
    if (!loaded || context.opening?.bare) return undefined;

    const { kind, message } = context;
    // In a scheduled run, a line of ours comes before the message, so the command may start any line.
    const command = (kind.background ? /^\/([^\s/]+)(\s|$)/m : /^\s*\/([^\s/]+)(\s|$)/).exec(
      wordsOf(message),
    )?.[1];
    const catalog = command ? await readCatalog(context, loaded.agent, { fresh: true }) : loaded.catalog;
    return {
      briefing: skillList(catalog, loaded.agent),
      ...(command && (await invoke(catalog, command, context))),
    };
  },

  async beforeTool({ tool, input }, context) {
    const given = Located.safeParse(input).data;
    const path = given && (await relativePath(context.workspace, given.path));
    if (!given || !path || !OUTSIDE.test(path)) return undefined;
    if (tool.effect !== 'read')
      return refusal(
        `${given.path} is read-only. To change a skill, write one of the same name under skills/.`,
      );
    return lookOutside(tool.name === 'ls' ? 'ls' : 'read', { ...given, path }, context);
  },

  async afterTool({ tool, input }, result, { workspace }) {
    const path = result.changed ?? Located.safeParse(input).data?.path;
    if (path === undefined || result.isError || !isSkillFile(path)) return undefined;

    const file = result.changed && tool.effect === 'write' ? await workspace.read(path) : undefined;
    const remarks = [
      ...(file ? readSkillFile(file.body, folderNameOf(path)).flaws : []),
      ...(result.content.includes('{baseDir}') ? [`{baseDir} is ${posix.dirname(path)}.`] : []),
    ];
    return remarks.length > 0
      ? { ...result, content: `${result.content}\n\n[${remarks.join(' ')}]` }
      : undefined;
  },
});
