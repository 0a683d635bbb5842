import type { Command } from 'commander';
import type { DecideOptions } from '../approvals.ts';

const { env } = process;
const load = () => import('../approvals.ts');

export function addApprovalCommands(program: Command): void {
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
    const command = approvals
      .command(decision)
      .description(`${decision} a call, or all the pending calls of a group`)
      .argument('<id>')
      .option('--group', 'the id is that of a group', false)
      .action(async (id: string, { group, always }: Pick<DecideOptions, 'always'> & { group: boolean }) =>
        (await load())[group ? 'decideGroup' : 'decide'](env, id, decision, {
          ...approvals.opts<DecideOptions>(),
          always,
        }),
      );
    if (decision === 'approve')
      command.option('--always <offer>', 'also give a standing permission that the list offers');
  }
}
