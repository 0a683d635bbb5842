import { defineFeature } from '../../core/feature.ts';
import { wordsOf } from '../../core/messages/message.ts';
import { refusal } from '../../core/runs/tool.ts';
import { INSTRUCTIONS, MOUNTS, pathIn } from '../files/index.ts';
import { invoke, skillList } from './briefing.ts';
import { readCatalog } from './catalog.ts';
import { checkSkills } from './health.ts';
import { Located, lookOutside, mountsOf, OUTSIDE } from './outside.ts';
import { withRemarks } from './remarks.ts';
import { skillTexts } from './texts.ts';

export { skillList } from './briefing.ts';
export { readCatalog } from './catalog.ts';
export { putOnShelf } from './shelf-files.ts';
export { inBlobs, personalSkills, SHELVES, type Shelf } from './shelves.ts';

/** Folders of instructions that the agent reads when one fits its work. */
export default defineFeature({
  name: 'skills',
  dependsOn: ['files', 'requirements'],
  uses: ['profile', 'managedSkills'],
  provides: [MOUNTS.add(mountsOf), INSTRUCTIONS.add(skillTexts)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  checks: [
    { name: 'skills', examine: { run: checkSkills, healthy: 'Every skill loads, and has what it needs.' } },
  ],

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
      ...(command && (await invoke(catalog, command, context, loaded.agent))),
    };
  },

  async beforeTool({ tool, input }, context) {
    const given = Located.safeParse(input).data;
    const path = given && (await pathIn(context.workspace, given.path));
    if (!given || !path || !OUTSIDE.test(path)) return undefined;
    if (tool.effect !== 'read')
      return refusal(
        `${given.path} is read-only. To change a skill, write one of the same name under skills/.`,
      );
    return lookOutside(tool.name === 'ls' ? 'ls' : 'read', { ...given, path }, context);
  },

  afterTool: withRemarks,
});
