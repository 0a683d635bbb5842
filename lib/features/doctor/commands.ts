import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import type { LoadApp } from '../../core/feature.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command, loadApp: LoadApp): void {
  agentCommand(program, 'doctor', 'check an agent and its server, and say what to do')
    .option('--fix', 'mend the index, schedules and stuck runs', false)
    .action(async (options) => (await load()).doctor(env, options, loadApp));

  agentCommand(program, 'context', 'show what the next prompt holds, and what each part costs')
    .option('--session <id>', 'the session', 'main')
    .action(async (options) => (await load()).context(env, options));
}
