import type { AgentContext } from '../../core/runs/contexts.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';

/** What an agent has for running a skill's or a schedule's scripts. */
export interface Means {
  programs: string[];
  /** The modules that Python can import, besides its standard library. */
  pythonModules: string[];
  /** The npm packages that Node can load, besides its own modules. */
  nodePackages: string[];
  /** The environment variables that programs see. */
  variables: string[];
  /** The origins that programs may reach. */
  origins: string[];
}

export const MEANS = extensionPoint<(context: AgentContext) => Promise<Partial<Means>>>();
