import type { Command } from 'commander';
import { filled, positive } from '../arguments.ts';
import { agentCommand } from './agent-command.ts';

const { env } = process;

/** Declares `wakeful history`, `doctor`, `context` and `mcp`. */
export function addInspectionCommands(program: Command): void {
  agentCommand(program, 'history', "list a file's versions, or show or restore one")
    .argument('<path>', 'the file', filled)
    .option('--diff [version]', 'show what a version changed; by default the latest')
    .option('--restore <version>', 'make the file as it was then')
    .option('--limit <count>', 'how many', positive, 20)
    .action(async (path: string, options) => (await import('../history.ts')).history(env, path, options));

  agentCommand(program, 'doctor', 'check an agent and its server, and say what to do')
    .option('--fix', 'mend the index, schedules and stuck runs', false)
    .action(async (options) => (await import('../doctor.ts')).doctor(env, options));

  agentCommand(program, 'context', 'show what the next prompt holds, and what each part costs')
    .option('--session <id>', 'the session', 'main')
    .action(async (options) => (await import('../doctor.ts')).context(env, options));

  program
    .command('mcp')
    .description('serve MCP over stdio, so that a coding agent can administer your agents')
    .action(async () => (await import('../admin-server.ts')).serveAdmin(env));
}
