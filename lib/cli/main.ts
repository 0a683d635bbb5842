import { Command, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../platform/fault.ts';

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a positive number.');
}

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
  .option('--json', 'print each finished run as a line of JSON', false)
  .action(async (words: string[], options: { agent: string; session: string; json: boolean }) => {
    const { chat } = await import('./chat.ts');
    await chat(process.env, words.length > 0 ? words.join(' ') : undefined, options);
  });

const memory = program
  .command('memory')
  .description("search and tend an agent's memory")
  .option('--agent <id>', 'the agent', 'main')
  .option('--json', 'print JSON', false)
  .configureHelp({ showGlobalOptions: true });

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

await program.parseAsync().catch((error: unknown) => {
  console.error(`wakeful: ${messageOf(error)}`);
  process.exitCode = 1;
});
