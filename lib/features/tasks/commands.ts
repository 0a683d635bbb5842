import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled, positive } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
  const tasks = agentCommand(program, 'tasks', "see and steer an agent's tasks");

  tasks
    .command('list', { isDefault: true })
    .description('list the open tasks, and then those that have ended')
    .option('--status <status>', 'open, ready, running, blocked, reviewing, succeeded, failed or cancelled')
    .option('--limit <count>', 'how many', positive, 100)
    .action(async (options) => (await load()).listTasks(env, options, tasks.opts()));

  tasks
    .command('show')
    .description('show a card, with its verdicts and history')
    .argument('<task>', 'its id or name', filled)
    .action(async (task: string) => (await load()).showTask(env, task, tasks.opts()));

  tasks
    .command('cancel')
    .description('cancel a task, and the sub-agents under it')
    .argument('<task>', 'its id or name', filled)
    .action(async (task: string) => (await load()).cancelTask(env, task, tasks.opts()));
}
