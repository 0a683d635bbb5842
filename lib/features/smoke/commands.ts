import type { Command } from 'commander';
import type { LoadApp } from '../../core/feature.ts';

export function addCommands(program: Command, loadApp: LoadApp): void {
  const { env } = process;
  program
    .command('smoke')
    .description(
      'check a deployment end to end: sign-in, a turn, its stream, search, a schedule and the sandbox',
    )
    .option('--tenant <name>', 'on AWS, as a temporary user; otherwise as you, at WAKEFUL_URL')
    .option('--stack <name>', 'its stack, if that is not Wakeful-TENANT')
    .option('--json', 'print JSON', false)
    .action(async (options) => {
      const [{ smoke, reportSmoke }, { connect }] = await Promise.all([
        import('./smoke.ts'),
        import('../../cli/client.ts'),
      ]);
      const checks =
        options.tenant || options.stack
          ? (await import('./smoke-tenant.ts')).smokeTenant(env, options, loadApp)
          : smoke(connect(env), { timers: Boolean(env.WAKEFUL_URL?.startsWith('https:')) });
      await reportSmoke(checks, options);
    });
}
