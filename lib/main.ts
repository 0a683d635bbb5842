// The `wakeful` command. It starts with only the features' commands, and loads the rest for one that needs it.
import { FEATURES } from './app.ts' with { only: 'commands' };
import { runProgram } from './cli/program.ts';

const modules = await Promise.all(FEATURES.map((feature) => feature.commands?.()));

await runProgram(
  modules.filter((module) => module !== undefined),
  async () => (await import('./app.ts')).FEATURES,
);
