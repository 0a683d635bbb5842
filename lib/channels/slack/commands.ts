import type { Command } from 'commander';

export function addCommands(program: Command): void {
  program.commands
    .find((command) => command.name() === 'channels')
    ?.command('slack-manifest')
    .description('print the manifest from which Slack makes the app')
    .option('--url <url>', "the tenant's ApiUrl; without it, the app uses Socket Mode")
    .option('--name <name>', "the app's name", 'Wakeful')
    .action(async (options) =>
      console.log(JSON.stringify((await import('./manifest.ts')).manifestOf(options), null, 2)),
    );
}
