import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { CommandModule, LoadApp } from '../core/feature.ts';
import { filled, positive } from './arguments.ts';
import type { ChatOptions } from './chat.ts';
import { addAgentCommands } from './commands/agents.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addHistoryCommand } from './commands/history.ts';
import { addAdminCommands } from './commands/operator.ts';
import { addTrustCommands, addUsageCommand } from './commands/trust.ts';
import type { DownloadOptions } from './download.ts';

export async function runProgram(modules: CommandModule[], loadApp: LoadApp): Promise<void> {
  // On a machine with much memory, V8 lets a heap grow to four times its live size before it collects.
  setFlagsFromString('--heap-growing-percent=30');

  const program = new Command('wakeful').description(manifest.description).version(manifest.version);
  addBasicCommands(program, loadApp);
  addAgentCommands(program);
  addApprovalCommands(program);
  addTrustCommands(program);
  addUsageCommand(program);
  addHistoryCommand(program);
  addAdminCommands(program, loadApp);
  for (const { addCommands } of modules) addCommands(program, loadApp);

  await program.parseAsync().catch(async (error: unknown) => {
    const { explain } = await import('./client.ts');
    console.error(`wakeful: ${explain(error)}`);
    process.exitCode = 1;
  });
}

/** Each command is imported when it is run, so that a client does not load the server. */
function addBasicCommands(program: Command, loadApp: LoadApp): void {
  program
    .command('serve')
    .description('run the server on this machine')
    .action(async () => {
      const { withRunnerAhead } = await import('../platform/local/local-sandbox.ts');
      await withRunnerAhead(process.env, async () => {
        const [{ serve }, features] = await Promise.all([import('./serve.ts'), loadApp()]);
        await serve(process.env, features);
      });
    });

  program
    .command('fetch-models')
    .description("download search's local models and their runtime now, for a server that will be offline")
    .action(async () => (await import('./fetch-models.ts')).fetchModels(process.env));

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
    .command('backup')
    .description('save a consistent copy of the local data folder, also while the server runs')
    .argument('<file>', 'a new .tar, or .tar.gz to compress it', filled)
    .action(async (file: string) => (await import('./backup.ts')).backup(process.env, file));

  program
    .command('chat')
    .description('talk to an agent; with no message, read one a line')
    .argument('[message...]')
    .option('--agent <id>', 'the agent', 'main')
    .option('--session <id>', 'the session', 'main')
    .option(
      '--attach <file>',
      'a file to send with the first message; repeat it for more',
      (file, all: string[] = []) => [...all, filled(file)],
    )
    .option('--json', 'print each finished run as a line of JSON', false)
    .action(async (words: string[], options: ChatOptions) => {
      const { chat } = await import('./chat.ts');
      await chat(process.env, words.length > 0 ? words.join(' ') : undefined, options);
    });

  program
    .command('download')
    .description('save files of the workspace; with no path, those that the agent sent last')
    .argument('[path...]')
    .option('--agent <id>', 'the agent', 'main')
    .option('--session <id>', 'the session', 'main')
    .option('--to <folder>', 'where to save them', filled, '.')
    .option('--json', 'print JSON', false)
    .action(async (paths: string[], options: DownloadOptions) =>
      (await import('./download.ts')).download(process.env, paths, options),
    );
}
