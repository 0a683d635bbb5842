import { type Command, Option } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { duration, filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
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
    .addOption(
      new Option('--deliver <what>', 'for --message: send its final reply to you').choices(['reply']),
    )
    .addOption(new Option('--model <size>', 'for --message: run it on the small model').choices(['small']))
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
