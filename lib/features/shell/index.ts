import { z } from 'zod';
import { SandboxCap } from '../../core/budget/sandbox-time.ts';
import { defineFeature } from '../../core/feature.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { ports } from '../../platform/user-scope.ts';
import { MEANS, type Means } from '../files/index.ts';
import { bash } from './bash-tool.ts';
import { sandboxCheck } from './health.ts';
import { COMMANDS } from './programs.ts';
import { dropProgress, ProgressRecord } from './progress.ts';
import { erasePackages, PackagesRecord, readPackages, TidyRecord, tidyPackages } from './real/packages.ts';
import { ShellSettings } from './settings.ts';

/** The `bash` tool: real programs where there is a sandbox, and a simulated shell where there is none. */
export default defineFeature({
  name: 'shell',
  dependsOn: ['files', 'services'],
  uses: ['sandbox'],
  tools: [bash],
  capabilities: ['shell'],
  settings: z.intersection(ShellSettings, SandboxCap),
  records: [ProgressRecord, PackagesRecord, TidyRecord],
  due: [dropProgress, tidyPackages],
  checks: [sandboxCheck],
  provides: [MEANS.add(meansOf)],
  threadTasks: () => import('./threads.ts'),
  onForget: wipe,
  beforeDeleteAgent: wipe,
});

async function meansOf(context: AgentContext): Promise<Partial<Means>> {
  const offer = await ports.sandbox(context.user).offer();
  if ('unavailable' in offer) return { programs: [...COMMANDS, 'curl'] };
  const installed = (await readPackages(context))?.value.clean;
  return {
    programs: [...COMMANDS, ...offer.toolset.programs, ...(installed?.programs ?? [])],
    pythonModules: [...offer.toolset.pythonModules, ...(installed?.pythonModules ?? [])],
    nodePackages: installed?.nodePackages,
  };
}

async function wipe(context: AgentContext): Promise<void> {
  await ports.sandbox(context.user).wipe(context.agent);
  await erasePackages(context);
}
