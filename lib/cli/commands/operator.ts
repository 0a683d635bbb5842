import { type Command, InvalidArgumentError } from 'commander';
import type { LoadApp } from '../../core/feature.ts';
import { filled } from '../arguments.ts';

const { env } = process;

const operatorOpener = (admin: Command, loadApp: LoadApp) => async () =>
  (await import('../operator/operator.ts')).Operator.open(admin.opts(), loadApp);
type OpenOperator = ReturnType<typeof operatorOpener>;

/** Finds the `admin` command, so that a feature can add a subcommand to it. */
export function adminCommandOf(program: Command): Command {
  const admin = program.commands.find((command) => command.name() === 'admin');
  if (!admin) throw new Error('The admin command must be declared before any feature adds to it.');
  return admin;
}

/**
 * Reads a password from a variable, because other processes can see a command line and the shell's history keeps it.
 */
function fromVariable(name: string): string {
  const value = env[name];
  if (value) return value;
  throw new Error('--password-from takes the name of a variable, and that one is not set.');
}

function instant(text: string): number {
  if (/T.*(Z|[+-]\d\d:\d\d)$/.test(text) && Date.parse(text) <= Date.now()) return Date.parse(text);
  throw new InvalidArgumentError('It must be a past time such as 2026-03-02T09:00:00Z.');
}

function assertConfirmed({ yes }: { yes: boolean }, what: string): void {
  if (!yes) throw new Error(`This ${what}, and cannot be undone. Add --yes to go ahead.`);
}

export function addAdminCommands(program: Command, loadApp: LoadApp): void {
  const admin = program
    .command('admin')
    .description('operate a tenant on AWS, with your AWS credentials')
    .option('--tenant <name>', 'the tenant', 'default')
    .option('--stack <name>', 'its stack, if that is not Wakeful-TENANT')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });

  addUserCommands(admin, operatorOpener(admin, loadApp));
  addTenantCommands(admin, operatorOpener(admin, loadApp));
}

function addUserCommands(admin: Command, open: OpenOperator): void {
  const command = (name: string, description: string) => admin.command(name).description(description);
  const forUser = (name: string, description: string) =>
    command(name, description).argument('<user>', 'their email address or id', filled);
  const PASSWORD = [
    '--password-from <variable>',
    'the environment variable that holds their password',
    fromVariable,
  ] as const;

  command('users', 'list the users, with what each has spent')
    .alias('usage')
    .action(async () => (await open()).list());

  command('add', 'add a user; with no password, Cognito mails them one')
    .argument('<email>')
    .option(...PASSWORD)
    .action(async (email: string, { passwordFrom }) => (await open()).add(email, passwordFrom));

  forUser('sign-in', 'print an access token')
    .requiredOption(...PASSWORD)
    .action(async (name: string, { passwordFrom }) => (await open()).signIn(name, passwordFrom));

  forUser('inspect', 'show their schedules, devices, deliveries and failed runs, without their words').action(
    async (name: string) => (await open()).inspect(name),
  );

  forUser('plan', "set their plan; with none, their token's or the default holds")
    .argument('[plan]')
    .action(async (name: string, plan?: string) => (await open()).setPlan(name, plan ?? null));

  forUser('suspend', 'refuse their requests and model calls').action(async (name: string) =>
    (await open()).suspend(name, true),
  );
  forUser('unsuspend', 'let them in again').action(async (name: string) =>
    (await open()).suspend(name, false),
  );

  forUser('delete', 'erase them, with all that they have')
    .option('--yes', 'go ahead', false)
    .action(async (name: string, options) => {
      assertConfirmed(options, 'erases all that the user has');
      await (await open()).delete(name);
    });
}

function addTenantCommands(admin: Command, open: OpenOperator): void {
  const command = (name: string, description: string) => admin.command(name).description(description);

  command('pause', 'stop background work, but not reminders or deliveries').action(async () =>
    (await open()).pause(true),
  );
  command('resume', 'let it go on').action(async () => (await open()).pause(false));

  command('refresh', 'have every agent look at its files again, as after an upgrade').action(async () =>
    (await open()).refresh(),
  );

  command(
    'reseal',
    'seal every stored secret with the first data key, and list those that no key opens',
  ).action(async () => (await open()).reseal());

  command('dead-letters', 'list the rings that failed five times')
    .option('--redrive', 'ring each again, and remove it', false)
    .action(async ({ redrive }) => (await open()).deadLetters(redrive));

  command('restore', "put users' rows back from a restored copy of the table")
    .requiredOption('--from <table>', 'the copy')
    .requiredOption('--at <time>', 'the time to which it was restored', instant)
    .option('--user <user>', 'only this user')
    .option('--yes', 'go ahead', false)
    .action(async (options) => {
      assertConfirmed(options, 'drops the conversations, tasks and schedules since that time');
      await (await open()).restore(options.from, options.at, options.user);
    });
}
