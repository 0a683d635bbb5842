import type { Command } from 'commander';
import { positive } from '../../cli/arguments.ts';

export function addCommands(program: Command): void {
  program
    .command('inbox')
    .description('show what your agents have sent unasked')
    .option('--limit <count>', 'how many of the latest', positive, 20)
    .option('--json', 'print JSON', false)
    .action(async (options) => (await import('./cli.ts')).showInbox(process.env, options.limit, options));
}
