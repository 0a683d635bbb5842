import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { filled, positive } from './arguments.ts';
import type { ChatOptions } from './chat.ts';
import { addAgentCommands } from './commands/agents.ts';
import { addChannelCommands } from './commands/channels.ts';
import { addConnectorCommands } from './commands/connectors.ts';
import { addInboxCommands } from './commands/inbox.ts';
import { addInspectionCommands } from './commands/inspection.ts';
import { addMemoryCommands } from './commands/memory.ts';
import { addAdminCommands, addSmokeCommand } from './commands/operator.ts';
import { addCommitmentCommands, addHeartbeatCommand, addScheduleCommands } from './commands/proactive.ts';
import { addSkillCommands } from './commands/skills.ts';
import { addTaskCommands } from './commands/tasks.ts';
import { addTransferCommands } from './commands/transfer.ts';
import { addTransplantCommands } from './commands/transplant.ts';
import { addTrustCommands, addUsageCommand } from './commands/trust.ts';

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
    'a photo or a PDF to send with the first message; repeat it for more',
    (file, all: string[] = []) => [...all, filled(file)],
  )
  .option('--json', 'print each finished run as a line of JSON', false)
  .action(async (words: string[], options: ChatOptions) => {
    const { chat } = await import('./chat.ts');
    await chat(process.env, words.length > 0 ? words.join(' ') : undefined, options);
  });

// In the order of the help.
addMemoryCommands(program);
addTaskCommands(program);
addInboxCommands(program);
addScheduleCommands(program);
addCommitmentCommands(program);
addHeartbeatCommand(program);
addTrustCommands(program);
addConnectorCommands(program);
addUsageCommand(program);
addTransferCommands(program);
addSkillCommands(program);
addTransplantCommands(program);
addAgentCommands(program);
addInspectionCommands(program);
addChannelCommands(program);
addAdminCommands(program);
addSmokeCommand(program);

await program.parseAsync().catch(async (error: unknown) => {
  const { explain } = await import('./client.ts');
  console.error(`wakeful: ${explain(error)}`);
  process.exitCode = 1;
});
