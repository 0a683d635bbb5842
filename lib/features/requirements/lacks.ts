import type { Agent } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { MEANS } from '../files/index.ts';
import { distinct, type Requirement } from './requirement.ts';
import { type SurveyContext, surveyor, type Work } from './survey.ts';

/** A model finds the tool that does the work of each of these tools of OpenClaw's. */
const EQUIVALENT_TOOLS = ['exec', 'process', 'message', 'apply_patch', 'sessions_spawn', 'image', 'pdf'];

/** Makes a function that reads a skill or a schedule with its scripts, and finds what the agent lacks for it. */
export async function inspector({ user, features }: SurveyContext, agent: Agent) {
  const place = { user, agent: agent.id };
  const [survey, added] = await Promise.all([
    surveyor({ user, features }, agent),
    Promise.all(features.map((feature) => feature.addedTools?.(place) ?? [])),
  ]);
  // Instructions name a connector's tool without the connector.
  const unmet = await unmetFor(
    { ...place, features },
    added.flat().map((name) => name.replace(/^[^/]*\//, '')),
  );
  return async (work: Work, declared: Requirement[] = []) => unmet([...declared, ...(await survey(work))]);
}

/** Makes a function that keeps, of some requirements, those that an agent cannot meet. */
export async function unmetFor(context: SurveyContext & AgentContext, addedTools: string[] = []) {
  const { user, agent, features } = context;
  const means = await Promise.all(MEANS.in(features).map((meansOf) => meansOf({ user, agent })));
  // This runs on every turn, and few names are looked up, so a thousand programs are not worth a set.
  const all = (field: keyof (typeof means)[number]) => means.map((one) => one[field] ?? []);
  const tools = features.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  const has: Partial<Record<Requirement['kind'], string[][]>> = {
    system: [['linux']],
    program: all('programs'),
    python: all('pythonModules'),
    node: all('nodePackages'),
    variable: all('variables'),
    service: all('origins'),
    tool: [tools, addedTools, EQUIVALENT_TOOLS],
  };

  return (requirements: Requirement[]): Requirement[] => {
    const nameOf = ({ kind }: Requirement, name: string) => `${kind} ${name}`;
    // What the author declared settles the matter for each of its alternatives.
    const settled = new Set(
      requirements.flatMap((one) => (one.declared ? one.names.map((name) => nameOf(one, name)) : [])),
    );
    return distinct(requirements).filter((one) =>
      one.names.every(
        (name) =>
          !has[one.kind]?.some((names) => names.includes(name)) &&
          (one.declared || !settled.has(nameOf(one, name))),
      ),
    );
  };
}
