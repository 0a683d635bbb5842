import type { Command } from 'commander';
import { positive } from '../arguments.ts';

const { env } = process;
const load = () => import('../inbox.ts');

export function addInboxCommands(program: Command): void {
  program
    .command('inbox')
    .description('show what your agents have sent unasked')
    .option('--limit <count>', 'how many of the latest', positive, 20)
    .option('--json', 'print JSON', false)
    .action(async (options) => (await load()).showInbox(env, options.limit, options));

  const approvals = program
    .command('approvals')
    .description('see and decide the calls that wait for you')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });

  approvals
    .command('list', { isDefault: true })
    .description('list those that are pending')
    .action(async () => (await load()).listApprovals(env, approvals.opts()));

  for (const decision of ['approve', 'deny'] as const) {
    approvals
      .command(decision)
      .description(`${decision} a call`)
      .argument('<id>')
      .action(async (id: string) => (await load()).decide(env, id, decision, approvals.opts()));
  }
}
