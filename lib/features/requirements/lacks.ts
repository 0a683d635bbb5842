import type { AgentContext } from '../../core/runs/contexts.ts';
import { MEANS } from '../files/index.ts';
import type { Requirement } from './requirement.ts';
import type { SurveyContext } from './survey.ts';

/** A model finds the tool that does the work of each of these tools of OpenClaw's. */
const EQUIVALENT_TOOLS = ['exec', 'process', 'message', 'apply_patch', 'sessions_spawn', 'image', 'pdf'];

/** Makes a function that keeps, of some requirements, those that an agent cannot meet. */
export async function unmetFor(context: SurveyContext & AgentContext) {
  const { user, agent, features } = context;
  const means = await Promise.all(MEANS.in(features).map((meansOf) => meansOf({ user, agent })));
  const all = (field: keyof (typeof means)[number]) => new Set(means.flatMap((one) => one[field] ?? []));
  const tools = features.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  const has: Partial<Record<Requirement['kind'], Set<string>>> = {
    system: new Set(['linux']),
    program: all('programs'),
    python: all('pythonModules'),
    node: all('nodePackages'),
    variable: all('variables'),
    service: all('origins'),
    tool: new Set([...tools, ...EQUIVALENT_TOOLS]),
  };

  return (requirements: Requirement[]): Requirement[] =>
    requirements.filter(
      (one, index) =>
        !one.names.some((name) => has[one.kind]?.has(name)) &&
        // What the author declared comes first, and settles the matter for each of its alternatives.
        !requirements.slice(0, index).some((earlier) => covers(earlier, one)),
    );
}

function covers(earlier: Requirement, later: Requirement): boolean {
  return (
    earlier.kind === later.kind &&
    (earlier.declared === true || earlier.names.length === later.names.length) &&
    later.names.some((name) => earlier.names.includes(name))
  );
}
