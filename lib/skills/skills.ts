import { posix } from 'node:path';
import { z } from 'zod';
import { requireAgent } from '../accounts/agents.ts';
import { mayUse } from '../accounts/rights.ts';
import { listing, showLines } from '../files/read-tools.ts';
import type { BriefingSection } from '../runs/briefing.ts';
import type { Contribution, Feature, WakeContext } from '../runs/feature.ts';
import { refusal, type ToolContext, type ToolResult } from '../runs/tool.ts';
import { shortened, slugOf } from '../workspace/text.ts';
import { readCatalog, type Skill } from './catalog.ts';
import { folderNameOf, isSkillFile } from './scan.ts';
import { shelvesOf } from './shelves.ts';
import { readSkillFile } from './skill-file.ts';

const MAX_BODY_CHARS = 50_000;
const OUTSIDE = /^@(plugin|bundled|managed|personal)(\/|$)/;

const Located = z.object({ path: z.string(), offset: z.number().optional(), limit: z.number().optional() });

export function skillList(catalog: Skill[]): BriefingSection {
  return {
    title: 'Skills. When one fits the work, read its file first, and follow it',
    lines: catalog.filter(({ line }) => line).map(({ name, line = '' }) => [name, line]),
    standing: true,
  };
}

export const skills: Feature = {
  name: 'skills',

  async onWake(context) {
    const { user, agentRecord: agent, kind, text, bare } = context;
    if (!agent || kind.lean || bare) return undefined;
    // A schedule's message follows a line of ours.
    const command = (kind.background ? /^\/([^\s/]+)(\s|$)/m : /^\s*\/([^\s/]+)(\s|$)/).exec(text)?.[1];
    const catalog = await readCatalog(user, agent, { fresh: command !== undefined });
    return {
      briefing: mayUse(agent, 'read') ? [skillList(catalog)] : [],
      ...(command && (await invoke(catalog, command, context))),
    };
  },

  async beforeTool({ tool, input }, context) {
    const given = Located.safeParse(input).data;
    if (!given || !OUTSIDE.test(given.path)) return undefined;
    if (tool.effect !== 'read')
      return refusal(
        `${given.path} is read-only. To change a skill, write one of the same name under skills/.`,
      );
    return lookOutside(tool.name === 'ls' ? 'ls' : 'read', given, context);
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
};

async function invoke(
  catalog: Skill[],
  command: string,
  { kind }: WakeContext,
): Promise<Contribution | undefined> {
  const named = catalog.filter(
    ({ name, userInvocable }) => userInvocable && slugOf(name) === slugOf(command),
  );
  const skill = named.find(({ status }) => status === 'ready') ?? named[0];
  if (!skill) return undefined;
  const file = skill.status === 'ready' ? await skill.shelf.read(skill.path) : undefined;
  if (!file) {
    const message = `The skill "${skill.name}" cannot be used. ${skill.problems[0] ?? ''}`;
    return {
      notices: [{ code: 'skill_unavailable', message }],
      notes: [{ text: message, trust: 'trusted' }],
    };
  }
  const body = readSkillFile(file.body, skill.name).body.replaceAll('{baseDir}', () =>
    posix.dirname(skill.location),
  );
  const heading = `${kind.background ? 'This' : 'The user'} has invoked the skill ${skill.location}. Follow it:`;
  return {
    notes: [
      { text: `${heading}\n${shortened(body || skill.description, MAX_BODY_CHARS)}`, trust: 'trusted' },
    ],
  };
}

async function lookOutside(
  how: 'ls' | 'read',
  { path, offset, limit }: z.infer<typeof Located>,
  { user, agent }: ToolContext,
): Promise<ToolResult> {
  const shelves = await shelvesOf(user, (await requireAgent(user, agent)).value);
  const shelf = shelves.find(({ root }) => `${path}/`.startsWith(root));
  if (shelf && how === 'ls') {
    const entries = await shelf.list(`${path}/`.slice(shelf.root.length));
    if (entries.length > 0)
      return { content: listing(entries.map((one) => ({ ...one, key: shelf.root + one.key }))) };
  }
  const file = how === 'read' ? await shelf?.read(path.slice(shelf.root.length)) : undefined;
  return file
    ? showLines({ path, body: file.body, untrusted: [] }, offset, limit)
    : refusal(`There is nothing at ${path}.`);
}
