import type { Command } from 'commander';
import { duration, filled } from '../arguments.ts';
import { agentCommand } from './agent-command.ts';

const { env } = process;
const load = () => import('../proactive.ts');

export function addScheduleCommands(program: Command): void {
  const schedules = agentCommand(program, 'schedules', 'set reminders and recurring work');
  schedules
    .command('list', { isDefault: true })
    .description('list them')
    .option('--all', 'also the one-offs that have run', false)
    .action(async ({ all }) => (await load()).listSchedules(env, all, schedules.opts()));
  schedules
    .command('add')
    .description('add one: give one of --cron, --at and --every, and one of --reminder and --message')
    .option('--cron <expr>', 'five fields, such as "0 15 * * 1-5"')
    .option('--tz <zone>', 'for --cron or --at; without it, the time is in your zone')
    .option('--at <time>', 'once, such as 2026-03-06T17:00')
    .option('--every <time>', 'such as 30m, 2h or 1d', duration)
    .option('--reminder <text>', 'text that is sent as it is')
    .option('--message <prompt>', 'a prompt for a background run')
    .option('--name <name>')
    .action(async (options) => (await load()).addSchedule(env, options, schedules.opts()));
  const actions = {
    show: 'show one, with its last runs',
    pause: 'pause one',
    resume: 'resume one',
    run: 'run one now',
    remove: 'remove one',
  } as const;
  for (const action of ['show', 'pause', 'resume', 'run', 'remove'] as const) {
    schedules
      .command(action)
      .description(actions[action])
      .argument('<schedule>', 'its id or name', filled)
      .action(async (word: string) => (await load()).actOnSchedule(env, action, word, schedules.opts()));
  }
}

export function addCommitmentCommands(program: Command): void {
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

export function addHeartbeatCommand(program: Command): void {
  const heartbeat = agentCommand(
    program,
    'heartbeat',
    'show when the next beat is, and why the last one ran or was skipped',
  );
  heartbeat.action(async () => (await load()).showHeartbeat(env, heartbeat.opts()));
}
