import { posix } from 'node:path';
import type { Agent } from '../../core/accounts/agents.ts';
import { mayUse } from '../../core/accounts/rights.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import type { Contribution, WakeContext } from '../../core/runs/contexts.ts';
import { readSkillFile } from '../../core/workspace/skill-file.ts';
import { shortened, slugOf } from '../../text/text.ts';
import { read } from '../files/index.ts';
import { hintOn } from '../requirements/index.ts';
import { isUsable, type Skill } from './catalog.ts';
import { examine } from './readiness.ts';
import type { ShelfContext } from './shelves.ts';

const MAX_BODY_CHARS = 50_000;

/** The list is left out for an agent that could not read a skill's file. */
export function skillList(catalog: Skill[], agent: Agent): BriefingSection[] {
  const title = 'Skills. When one fits the work, read its file first, and follow it';
  const lines = catalog.flatMap(({ name, line }): BriefingSection['lines'] => (line ? [[name, line]] : []));
  return mayUse(agent, read) ? [{ title, lines, standing: true }] : [];
}

export async function invoke(
  catalog: Skill[],
  command: string,
  context: WakeContext,
  agent: Agent,
): Promise<Contribution | undefined> {
  const named = catalog.filter(
    ({ name, userInvocable }) => userInvocable && slugOf(name) === slugOf(command),
  );
  const skill = named.find(isUsable) ?? named[0];
  if (!skill) return undefined;

  const file = isUsable(skill) ? await skill.shelf.read(skill.path) : undefined;
  if (!file) {
    const message = `The skill "${skill.name}" cannot be used. ${skill.problems[0] ?? ''}`;
    return {
      notices: [context.words.notice('skill_unavailable', { name: skill.name, status: skill.status })],
      notes: [{ text: message, trust: 'trusted' }],
    };
  }

  const body = readSkillFile(file.body, skill.name).body.replaceAll('{baseDir}', () =>
    posix.dirname(skill.location),
  );
  const heading = `${context.kind.background ? 'This' : 'The user'} has invoked the skill ${skill.location}. Follow it:`;
  return {
    notes: [
      { text: `${heading}\n${shortened(body || skill.description, MAX_BODY_CHARS)}`, trust: 'trusted' },
      ...(await lackNotes(context, agent, skill)).map((text) => ({ text, trust: 'trusted' as const })),
    ],
  };
}

/** What the model is told of a skill's lacks as it takes the skill up. */
export async function lackNotes(context: ShelfContext, agent: Agent, skill: Skill): Promise<string[]> {
  const examined = await examine(context, agent, [skill]);
  return examined.flatMap(({ lacks }) => (lacks.length > 0 ? hintOn(lacks) : []));
}
