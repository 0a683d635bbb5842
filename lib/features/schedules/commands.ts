import { type Command, InvalidArgumentError, Option } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { duration, filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

function jsonObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) return { ...value };
  } catch {
    // Text that is not JSON gets the same answer as JSON that is no object.
  }
  throw new InvalidArgumentError('It must be a JSON object, such as {"query": "is:unread"}.');
}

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
    .option(
      '--watch <tool>',
      'run --message only when this read changes: CONNECTOR/TOOL, web_fetch, web_search, read or bash',
    )
    .option('--watch-input <json>', 'the arguments of --watch', jsonObject)
    .option('--watch-page <url>', 'short for a watch of web_fetch')
    .option('--watch-command <command>', 'short for a watch of bash')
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
