import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { positive } from '../../cli/arguments.ts';

const { env } = process;
const load = () => import('./cli.ts');

export function addCommands(program: Command): void {
  const memory = agentCommand(program, 'memory', "search and tend an agent's memory");

  memory
    .command('search')
    .description('search notes and past conversations')
    .argument('<query...>')
    .option('--limit <count>', 'how many results', positive, 6)
    .option('--within <where>', 'all, notes or conversations', 'all')
    .action(async (words: string[], options) =>
      (await load()).searchMemory(env, words.join(' '), options, memory.opts()),
    );

  memory
    .command('status')
    .description('show how far the index is behind')
    .option(
      '--deep',
      'also compare every source with the index, and try the embedder and the reranker',
      false,
    )
    .action(async ({ deep }) => (await load()).showStatus(env, deep, memory.opts()));

  memory
    .command('reindex')
    .description('build the index again, and wait for it')
    .action(async () => (await load()).reindex(env, memory.opts()));

  memory
    .command('forget')
    .description('erase a note, a fact or a session from every copy')
    .option('--path <path>', 'a file')
    .option('--text <words>', 'every sentence that has this phrase')
    .option('--session <id>', 'a session')
    .option('--only <id...>', 'just these matches of the preview')
    .option('--yes', 'go ahead; it cannot be undone. Without this, only a preview is shown', false)
    .action(async (options) => (await import('./cli-forget.ts')).forget(env, options, memory.opts()));

  memory
    .command('dreams')
    .description('show what recent dreams changed in MEMORY.md')
    .action(async () => (await load()).listDreams(env, memory.opts()));

  memory
    .command('undo')
    .description("take back a dream's changes")
    .argument('<dream>', 'its number')
    .option('--change <number>', 'only this one of its changes', positive)
    .action(async (id: string, { change }) => (await load()).undoDream(env, id, change, memory.opts()));
}
