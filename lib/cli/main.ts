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

await program.parseAsync().catch((error: unknown) => {
  console.error(`wakeful: ${messageOf(error)}`);
  process.exitCode = 1;
});
