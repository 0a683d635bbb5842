import { type Command, Option } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { duration, filled } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');
const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export function addCommands(program: Command): void {
  const heartbeat = agentCommand(
    program,
    'heartbeat',
    'show how HEARTBEAT.md was read, and when the next beat is',
  );

  heartbeat
    .command('show', { isDefault: true })
    .description('show each item, the beats and cost of a day, and the last and next beat')
    .action(async () => (await load()).showHeartbeat(env, heartbeat.opts()));

  heartbeat
    .command('correct')
    .description('say what an item or a note means')
    .argument('<item>', 'its id, or the number of one of its lines', filled)
    .addOption(new Option('--kind <kind>').choices(['standing', 'once', 'routine', 'note', 'hours']))
    .option('--lines <numbers>', 'only these of its lines, such as 3,4')
    .option('--cron <expr>', 'five fields, such as "30 7 * * 1-5"; may be given again', repeated)
    .option('--every <time>', 'such as 30m, 2h or 1d', duration)
    .option('--at <time>', 'once, such as 2026-03-06T17:00')
    .option('--tz <zone>', 'its zone, or "mine"')
    .option('--hours <span>', 'its active hours, such as 08:00-22:00, or "all"')
    .action(async (item, options) => (await load()).correctItem(env, item, options, heartbeat.opts()));

  heartbeat
    .command('undo')
    .description('undo a correction')
    .argument('<item>', 'its id, or the number of one of its lines', filled)
    .action(async (item) => (await load()).undoCorrection(env, item, heartbeat.opts()));

  heartbeat
    .command('read')
    .description('have the file read again')
    .action(async () => (await load()).readAgain(env, heartbeat.opts()));

  heartbeat
    .command('confirm')
    .description('allow the beats of a plan that is over the daily limit')
    .argument('<plan>', 'the name that "wakeful heartbeat" gives it', filled)
    .action(async (plan) => (await load()).confirmPlan(env, plan, heartbeat.opts()));

  for (const decision of ['accept', 'decline'] as const) {
    heartbeat
      .command(decision)
      .description(`${decision} what the model proposes for a time that code has read`)
      .argument('<proposal>', 'its id, or the number of one of its lines', filled)
      .action(async (one) => (await load()).answerProposal(env, one, decision, heartbeat.opts()));
  }
}
