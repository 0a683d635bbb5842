import type { Command } from 'commander';
import { agentCommand } from '../agent-command.ts';
import { filled, positive } from '../arguments.ts';

const { env } = process;

export function addHistoryCommand(program: Command): void {
  agentCommand(program, 'history', "list a file's versions, or show or restore one")
    .argument('<path>', 'the file', filled)
    .option('--diff [version]', 'show what a version changed; by default the latest')
    .option('--restore <version>', 'make the file as it was then')
    .option('--limit <count>', 'how many', positive, 20)
    .action(async (path: string, options) => (await import('../history.ts')).history(env, path, options));
}
