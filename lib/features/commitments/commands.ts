import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
  const commitments = agentCommand(
    program,
    'commitments',
    'see the follow-ups that an agent has inferred',
  ).option('--all', 'also those that are closed', false);

  commitments
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => (await load()).listCommitments(env, commitments.opts().all, commitments.opts()));

  commitments
    .command('dismiss')
    .description('call one off')
    .argument('<id>', 'its id', filled)
    .action(async (id: string) =>
      (await load()).resolveCommitment(env, id, { status: 'dismissed' }, commitments.opts()),
    );

  commitments
    .command('snooze')
    .description('put one off')
    .argument('<id>', 'its id', filled)
    .argument('<until>', 'such as 2026-03-06 or 2026-03-06T17:00')
    .action(async (id: string, until: string) =>
      (await load()).resolveCommitment(env, id, { status: 'snoozed', until }, commitments.opts()),
    );
}
