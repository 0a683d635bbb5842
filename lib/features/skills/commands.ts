import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
  const skills = agentCommand(program, 'skills', "see and add an agent's skills");
  skills
    .command('list', { isDefault: true })
    .description('list them, with those that cannot be used and why')
    .action(async () => (await load()).listSkills(env, skills.opts()));

  skills
    .command('add')
    .description("copy a skill's folder, or a folder of them, into the workspace")
    .argument('<folder>')
    .option('--personal', 'for all your agents instead', false)
    .option('--overwrite', 'replace one that is there already', false)
    .option('--connector <id>', 'to come and go with a connector instead')
    .action(async (folder: string, options) =>
      (await load()).addSkills(env, folder, { ...skills.opts(), ...options }),
    );

  skills
    .command('install')
    .description('copy the skills that a connector serves; the agent will obey them')
    .argument('<connector>', 'its id', filled)
    .action(async (id: string) => (await load()).installSkills(env, id, skills.opts()));

  skills
    .command('remove')
    .description('erase a personal skill')
    .argument('<folder>', 'the name of its folder', filled)
    .action(async (path: string) => (await load()).removeSkill(env, path, skills.opts()));
}
