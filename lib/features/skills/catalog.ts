import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Agent } from '../../core/accounts/agents.ts';
import { SKILLS_KEY, SkillsChangedRecord } from '../../core/workspace/change-log.ts';
import { shownDescription } from '../../core/workspace/skill-file.ts';
import { MINUTE, SECOND } from '../../platform/clock.ts';
import { isEditable, type UserScope } from '../../platform/user-scope.ts';
import { slugOf } from '../../text/text.ts';
import { declaredBy, describeLacks, type Requirement, unmetFor } from '../requirements/index.ts';
import { type FoundSkill, scanShelf } from './scan.ts';
import { type Shelf, type ShelfContext, shelvesOf } from './shelves.ts';

const MAX_LISTED = 150;
const MAX_LIST_CHARS = 18_000;

/** When the list is over its budget, every description is cut to one of these before any skill is left out. */
const DESCRIPTION_CUTS = [Number.POSITIVE_INFINITY, 300, 150, 80];

/**
 * A shelf whose scan takes less than this is scanned on every turn. On a slower shelf, a change made in an
 * editor is noticed a little later.
 */
const FREE_SCAN_MS = 5;
const EDITED_FRESH_MS = 30 * SECOND;

/** How long a scan of S3 is reused: for the operator's shelf, and for shelves whose changes are all recorded. */
const MANAGED_FRESH_MS = MINUTE;
const RECORDED_FRESH_MS = 10 * MINUTE;

/** An `incomplete` skill lacks something, and is offered all the same. An `unavailable` one is not offered. */
export const SkillStatus = z.enum(['ready', 'incomplete', 'shadowed', 'unavailable', 'broken']);

export const isUsable = ({ status }: Skill) => status === 'ready' || status === 'incomplete';

export interface Skill extends FoundSkill {
  shelf: Shelf;
  /** The path of the skill's SKILL.md, in the form that the read tool takes. */
  location: string;
  status: z.infer<typeof SkillStatus>;
  lacks: Requirement[];
  problems: string[];
  /** The skill's line in the prompt. Undefined if the prompt does not list the skill. */
  line?: string;
}

const scans = new LRUCache<string, { revision: string | undefined; until: number; found: FoundSkill[] }>({
  maxSize: 20_000,
  sizeCalculation: ({ found }) => found.length + 1,
});

/**
 * All of an agent's skills, the highest level first, judged only by what they declare. With `fresh`, no earlier scan is
 * reused.
 */
export async function readCatalog(
  context: ShelfContext,
  agent: Agent,
  { fresh = false } = {},
): Promise<Skill[]> {
  const { user, features } = context;
  const [shelves, changed, unmet] = await Promise.all([
    shelvesOf(context, agent),
    user.records.get(SkillsChangedRecord, SKILLS_KEY),
    unmetFor({ user, features, agent: agent.id }),
  ]);

  const onShelves = shelves.toReversed().map(async (shelf) => {
    const key = user.cacheKey(agent.id, agent.generation, shelf.root);
    const known = scans.get(key);
    const started = performance.now();
    const isCached = !fresh && known && known.revision === changed?.version && started < known.until;
    const found = isCached ? known.found : await scanShelf(shelf, key);
    if (!isCached) {
      const until = started + freshFor(user, shelf, found, performance.now() - started);
      scans.set(key, { revision: changed?.version, until, found });
    }
    return found.map((skill) => ({ ...skill, shelf, location: shelf.root + skill.path }));
  });

  return withLines(ranked((await Promise.all(onShelves)).flat(), unmet));
}

function freshFor(user: UserScope, { source }: Shelf, found: FoundSkill[], tookMs: number): number {
  if (source === 'bundled') return Number.POSITIVE_INFINITY;
  if (!isEditable(user)) return source === 'managed' ? MANAGED_FRESH_MS : RECORDED_FRESH_MS;
  // The time measured includes other work in this process, so by itself it could make a small shelf look slow.
  return tookMs < FREE_SCAN_MS || found.length < 10 ? 0 : EDITED_FRESH_MS;
}

/** Only a skill that is offered hides another of its name. */
function ranked(
  skills: Omit<Skill, 'status' | 'lacks' | 'problems'>[],
  unmet: (requirements: Requirement[]) => Requirement[],
): Skill[] {
  const canInstall = unmet([{ kind: 'program', names: ['npm', 'pip', 'pip3'] }]).length === 0;
  const winners = new Map<string, string>();
  return skills.map((skill): Skill => {
    const lacks = unmet(declaredBy(skill));
    const withStatus = (status: Skill['status'], ...reasons: string[]) => ({
      ...skill,
      status,
      lacks,
      problems: [...reasons, ...skill.flaws],
    });

    if (skill.broken) return withStatus('broken', skill.broken);
    // The agent can ask for a variable and install a package, but only if it is told of the skill.
    const isWithinReach = ({ kind }: Requirement) =>
      kind === 'variable' || (kind === 'program' && skill.installable && canInstall);
    if (!lacks.every(isWithinReach)) return withStatus('unavailable', ...describeLacks(lacks));
    const name = slugOf(skill.name) || skill.name;
    const winner = winners.get(name);
    if (winner) return withStatus('shadowed', `It is shadowed by ${winner}.`);
    winners.set(name, skill.location);
    return withStatus(lacks.length > 0 ? 'incomplete' : 'ready', ...describeLacks(lacks));
  });
}

function withLines(skills: Skill[]): Skill[] {
  const offered = skills.filter((skill) => isUsable(skill) && skill.modelInvocable);
  const lineOf = (skill: Skill, cut: number) => {
    const text = shownDescription(skill);
    return `${text.length > cut ? `${text.slice(0, cut).toWellFormed()}…` : text} (${skill.location})`;
  };
  const sizeOf = (skill: Skill, cut: number) => `- ${skill.name}: ${lineOf(skill, cut)}\n`.length;
  const fits = (cut: number) =>
    offered.slice(0, MAX_LISTED).reduce((sum, skill) => sum + sizeOf(skill, cut), 0) <= MAX_LIST_CHARS;
  const cut = DESCRIPTION_CUTS.find(fits) ?? Math.min(...DESCRIPTION_CUTS);

  let left = MAX_LIST_CHARS;
  for (const [index, skill] of offered.entries()) {
    left -= sizeOf(skill, cut);
    if (index < MAX_LISTED && left >= 0) skill.line = lineOf(skill, cut);
    else
      skill.problems.push(
        `The prompt's list of skills is full, so it is left out. /${slugOf(skill.name)} still invokes it.`,
      );
  }
  return skills;
}
