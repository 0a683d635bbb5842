import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';

export function addCommands(program: Command): void {
  const heartbeat = agentCommand(
    program,
    'heartbeat',
    'show when the next beat is, and why the last one ran or was skipped',
  );
  heartbeat.action(async () => (await import('./cli.ts')).showHeartbeat(process.env, heartbeat.opts()));
}
