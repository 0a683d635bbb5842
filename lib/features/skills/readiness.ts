import pMap from 'p-map';
import type { Agent } from '../../core/accounts/agents.ts';
import { declaredBy, describeLacks, inspector } from '../requirements/index.ts';
import { readCatalog, type Skill } from './catalog.ts';
import type { ShelfContext } from './shelves.ts';

const CONCURRENCY = 8;

/** Every skill as it is now, with all that it lacks. This reads the scripts, so no turn waits for it. */
export async function examineCatalog(context: ShelfContext, agent: Agent): Promise<Skill[]> {
  return examine(context, agent, await readCatalog(context, agent, { fresh: true }));
}

/** Adds what the skills' commands and scripts need to what they declare. A guess never takes a skill off the list. */
export async function examine(context: ShelfContext, agent: Agent, skills: Skill[]): Promise<Skill[]> {
  const inspect = await inspector(context, agent);
  const examineOne = async (skill: Skill): Promise<Skill> => {
    const { status, shelf, path, location, stamp } = skill;
    if (status === 'broken' || status === 'shadowed') return skill;

    const body = async () => (await shelf.read(path))?.body ?? Buffer.alloc(0);
    const lacks = await inspect({ path: location, stamp, body }, declaredBy(skill));
    const known = describeLacks(skill.lacks);
    return {
      ...skill,
      lacks,
      status: status === 'ready' && lacks.length > 0 ? 'incomplete' : status,
      problems: [...describeLacks(lacks), ...skill.problems.filter((problem) => !known.includes(problem))],
    };
  };
  return pMap(skills, examineOne, { concurrency: CONCURRENCY });
}
