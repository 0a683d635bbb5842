import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled, positive } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
  const parent = agentCommand(program, 'transplant', 'move the memories on a subject to another agent');
  const transplantCommand = (name: string, description: string) =>
    parent.command(name).description(description).argument('<id>', "the transplant's id", filled);

  parent
    .command('list', { isDefault: true })
    .description('list the latest')
    .action(async () => (await load()).listTransplants(env, parent.opts()));

  parent
    .command('propose')
    .description('show what would move')
    .argument('<subject...>')
    .requiredOption('--to <agent>', 'the agent that gets it')
    .option('--word <words...>', 'more words that its lines would hold')
    .action(async (subject: string[], { to, word }) =>
      (await load()).transplant(env, parent.opts(), (api) =>
        api.propose({ to, subject: subject.join(' '), words: word }),
      ),
    );

  transplantCommand('show', 'show one').action(async (id: string) =>
    (await load()).transplant(env, parent.opts(), (api) => api.transplant(id)),
  );

  transplantCommand('apply', 'move what was proposed')
    .option(
      '--except <numbers...>',
      'items to leave where they are',
      (text, all: number[]) => [...all, positive(text)],
      [],
    )
    .action(async (id: string, { except }) =>
      (await load()).transplant(env, parent.opts(), (api) => api.apply(id, except)),
    );

  transplantCommand('undo', 'move it back').action(async (id: string) =>
    (await load()).transplant(env, parent.opts(), (api) => api.undo(id)),
  );
}
