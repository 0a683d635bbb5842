import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { filled, positive } from './arguments.ts';
import { addChannelCommands } from './channel-commands.ts';
import type { ChatOptions } from './chat.ts';
import { addOperatorCommands } from './operator-commands.ts';
import { addOwnerCommands } from './owner-commands.ts';
import { addProactiveCommands } from './proactive-commands.ts';
import { addTrustCommands } from './trust-commands.ts';

// On a machine with much memory, V8 lets a heap grow to four times its live size before it collects.
setFlagsFromString('--heap-growing-percent=30');

const program = new Command('wakeful').description(manifest.description).version(manifest.version);

// Each command is imported when it is run, so that a client does not load the server.
program
  .command('serve')
  .description('run the server on this machine')
  .action(async () => (await import('./serve.ts')).serve(process.env));

program
  .command('token')
  .description('print a bearer token for a local user')
  .argument('<user>')
  .option('--days <days>', 'how long it is valid', positive, 30)
  .action(async (user: string, { days }: { days: number }) => {
    const { localToken } = await import('./home.ts');
    console.log(await localToken(process.env, user, days));
  });

program
  .command('chat')
  .description('talk to an agent; with no message, read one a line')
  .argument('[message...]')
  .option('--agent <id>', 'the agent', 'main')
  .option('--session <id>', 'the session', 'main')
  .option(
    '--attach <file>',
    'a photo or a PDF to send with the first message; repeat it for more',
    (file, all: string[] = []) => [...all, filled(file)],
  )
  .option('--json', 'print each finished run as a line of JSON', false)
  .action(async (words: string[], options: ChatOptions) => {
    const { chat } = await import('./chat.ts');
    await chat(process.env, words.length > 0 ? words.join(' ') : undefined, options);
  });

/** A command with subcommands that act on one agent. */
const group = (name: string, description: string) =>
  program
    .command(name)
    .description(description)
    .option('--agent <id>', 'the agent', 'main')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });

const memory = group('memory', "search and tend an agent's memory");

const memoryCommands = async () =>
  new (await import('./memory.ts')).MemoryCommands(process.env, memory.opts());

memory
  .command('search')
  .description('search notes and past conversations')
  .argument('<query...>')
  .option('--limit <count>', 'how many results', positive, 6)
  .option('--within <where>', 'all, notes or conversations', 'all')
  .action(async (words: string[], options) => (await memoryCommands()).search(words.join(' '), options));

memory
  .command('status')
  .description('show how far the index is behind')
  .option('--deep', 'also compare every source with the index, and try the embedder', false)
  .action(async ({ deep }) => (await memoryCommands()).status(deep));

memory
  .command('reindex')
  .description('build the index again, and wait for it')
  .action(async () => (await memoryCommands()).reindex());

memory
  .command('forget')
  .description('erase a note, a fact or a session from every copy')
  .option('--path <path>', 'a file')
  .option('--text <words>', 'every sentence that has these words')
  .option('--session <id>', 'a session')
  .option('--yes', 'go ahead; it cannot be undone', false)
  .action(async (options) => (await memoryCommands()).forget(options));

memory
  .command('dreams')
  .description('show what recent dreams changed in MEMORY.md')
  .action(async () => (await memoryCommands()).dreams());

memory
  .command('undo')
  .description("take back a dream's changes")
  .argument('<dream>', 'its number')
  .action(async (id: string) => (await memoryCommands()).undo(id));

const tasks = group('tasks', "see and steer an agent's tasks");
const taskCommands = async () => new (await import('./tasks.ts')).TaskCommands(process.env, tasks.opts());

tasks
  .command('list', { isDefault: true })
  .description('list the open tasks, and then those that have ended')
  .option('--status <status>', 'open, ready, running, blocked, reviewing, succeeded, failed or cancelled')
  .option('--limit <count>', 'how many', positive, 100)
  .action(async (options) => (await taskCommands()).list(options));

tasks
  .command('show')
  .description('show a card, with its verdicts and history')
  .argument('<task>', 'its id or name', filled)
  .action(async (task: string) => (await taskCommands()).show(task));

tasks
  .command('cancel')
  .description('cancel a task, and the sub-agents under it')
  .argument('<task>', 'its id or name', filled)
  .action(async (task: string) => (await taskCommands()).cancel(task));

const inboxCommands = async (options: { json: boolean }) =>
  new (await import('./inbox.ts')).InboxCommands(process.env, options);

program
  .command('inbox')
  .description('show what your agents have sent unasked')
  .option('--limit <count>', 'how many of the latest', positive, 20)
  .option('--json', 'print JSON', false)
  .action(async (options) => (await inboxCommands(options)).inbox(options.limit));

const approvals = program
  .command('approvals')
  .description('see and decide the calls that wait for you')
  .option('--json', 'print JSON', false)
  .configureHelp({ showGlobalOptions: true });

approvals
  .command('list', { isDefault: true })
  .description('list those that are pending')
  .action(async () => (await inboxCommands(approvals.opts())).approvals());

for (const decision of ['approve', 'deny'] as const) {
  approvals
    .command(decision)
    .description(`${decision} a call`)
    .argument('<id>')
    .action(async (id: string) => (await inboxCommands(approvals.opts())).decide(id, decision));
}

addProactiveCommands(group);
addTrustCommands(program, group);
addOwnerCommands(program, group);
addChannelCommands(program);
addOperatorCommands(program);

await program.parseAsync().catch(async (error: unknown) => {
  const { explain } = await import('./client.ts');
  console.error(`wakeful: ${explain(error)}`);
  process.exitCode = 1;
});
