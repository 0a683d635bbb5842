import type { Command } from 'commander';
import { adminCommandOf } from '../../cli/commands/operator.ts';
import type { LoadApp } from '../../core/feature.ts';

export function addCommands(program: Command, loadApp: LoadApp): void {
  const admin = adminCommandOf(program);
  admin
    .command('telegram')
    .description("point the bot's webhook at this tenant, and set its menu")
    .action(async () => (await import('./cli.ts')).connectTelegram(admin.opts(), loadApp));
}
