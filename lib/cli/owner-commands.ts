import type { Command } from 'commander';
import { filled, positive } from './arguments.ts';
import { print } from './print.ts';

type Group = (name: string, description: string) => Command;

const { env } = process;
const client = async () => (await import('./client.ts')).connect(env);

/** Declares the commands with which an owner brings, inspects, splits and takes away their agents. */
export function addOwnerCommands(program: Command, group: Group): void {
  addTransferCommands(program, group);
  addSkillCommands(group);
  addTransplantCommands(group);
  addAgentCommands(program);

  group('history', "list a file's versions, or show or restore one")
    .argument('<path>', 'the file', filled)
    .option('--diff [version]', 'show what a version changed; by default the latest')
    .option('--restore <version>', 'make the file as it was then')
    .option('--limit <count>', 'how many', positive, 20)
    .action(async (path: string, options) => (await import('./history.ts')).history(env, path, options));

  group('doctor', 'check an agent and its server, and say what to do')
    .option('--fix', 'mend the index, schedules and stuck runs', false)
    .action(async (options) => (await import('./doctor.ts')).doctor(env, options));

  group('context', 'show what the next prompt holds, and what each part costs')
    .option('--session <id>', 'the session', 'main')
    .action(async (options) => (await import('./doctor.ts')).context(env, options));

  program
    .command('mcp')
    .description('serve MCP over stdio, so that a coding agent can administer your agents')
    .action(async () => (await import('./admin-server.ts')).serveAdmin(env));
}

function addTransferCommands(program: Command, group: Group): void {
  program
    .command('import')
    .description('bring in a workspace, an OpenClaw home or an export')
    .argument('<path>', 'a folder, zip or tar.gz', filled)
    .option('--agent <id>', 'the id that its main agent gets here', filled)
    .option('--dry-run', 'only report what would come', false)
    .option('--overwrite', 'replace even what you have changed here', false)
    .option('--enable-schedules', 'let its schedules run, and its sub-agents go on', false)
    .option('--json', 'print JSON', false)
    .action(async (path: string, options) => {
      const [{ importFrom }, { describeReport }] = await Promise.all([
        import('./import/import.ts'),
        import('./import/report.ts'),
      ]);
      const report = await importFrom(await client(), path, options);
      print(options, report, describeReport(report));
    });

  group('export', 'write an agent to a folder, or bring an earlier export up to date')
    .argument('<path>', 'the folder', filled)
    .option('--git', 'also commit it, making the folder a repository if need be', false)
    .action(async (path: string, options) => {
      const done = await (await import('./export.ts')).exportTo(await client(), options.agent, path);
      const committed = options.git
        ? (await import('./git-backup.ts')).commitExport(path, options.agent)
        : undefined;
      const counts = Object.entries({ files: done.files, ...done.records }).map(
        ([kind, count]) => `${kind} ${count}`,
      );
      print(options, { ...done, committed }, [
        `Exported to ${path}: ${counts.join(', ')}.`,
        ...done.skipped.map((one) => `Left out ${one.path}. ${one.reason}`),
        ...(committed === undefined
          ? []
          : [committed ? 'Committed. Push it with Git.' : 'Nothing has changed since the last commit.']),
      ]);
    });
}

function addSkillCommands(group: Group): void {
  const skills = group('skills', "see and add an agent's skills");
  const load = () => import('./skills.ts');
  skills
    .command('list', { isDefault: true })
    .description('list them, with those that cannot be used and why')
    .action(async () => (await load()).listSkills(env, skills.opts()));
  skills
    .command('add')
    .description("copy a skill's folder, or a folder of them, into the workspace")
    .argument('<folder>')
    .option('--personal', 'for all your agents instead', false)
    .option('--overwrite', 'replace one that is there already', false)
    .option('--connector <id>', 'to come and go with a connector instead')
    .action(async (folder: string, options) =>
      (await load()).addSkills(env, folder, { ...skills.opts(), ...options }),
    );
  skills
    .command('install')
    .description('copy the skills that a connector serves; the agent will obey them')
    .argument('<connector>', 'its id', filled)
    .action(async (id: string) => (await load()).installSkills(env, id, skills.opts()));
  skills
    .command('remove')
    .description('erase a personal skill')
    .argument('<folder>', 'the name of its folder', filled)
    .action(async (path: string) => (await load()).removeSkill(env, path, skills.opts()));
}

function addTransplantCommands(group: Group): void {
  const parent = group('transplant', 'move the memories on a subject to another agent');
  const load = () => import('./transplant.ts');
  const one = (name: string, description: string) =>
    parent.command(name).description(description).argument('<id>', "the transplant's id", filled);
  parent
    .command('list', { isDefault: true })
    .description('list the latest')
    .action(async () => (await load()).listTransplants(env, parent.opts()));
  parent
    .command('propose')
    .description('show what would move')
    .argument('<subject...>')
    .requiredOption('--to <agent>', 'the agent that gets it')
    .option('--word <words...>', 'more words that its lines would hold')
    .action(async (subject: string[], { to, word }) =>
      (await load()).transplant(env, parent.opts(), (api) =>
        api.propose({ to, subject: subject.join(' '), words: word }),
      ),
    );
  one('show', 'show one').action(async (id: string) =>
    (await load()).transplant(env, parent.opts(), (api) => api.transplant(id)),
  );
  one('apply', 'move what was proposed')
    .option(
      '--except <numbers...>',
      'items to leave where they are',
      (text, all: number[]) => [...all, positive(text)],
      [],
    )
    .action(async (id: string, { except }) =>
      (await load()).transplant(env, parent.opts(), (api) => api.apply(id, except)),
    );
  one('undo', 'move it back').action(async (id: string) =>
    (await load()).transplant(env, parent.opts(), (api) => api.undo(id)),
  );
}

function addAgentCommands(program: Command): void {
  const load = () => import('./agents.ts');
  const agents = program
    .command('agents')
    .description('list, make and erase agents')
    .option('--json', 'print JSON', false);
  agents
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => (await load()).listAgents(env, agents.opts()));
  agents
    .command('add')
    .description('make one')
    .argument('<id>')
    .option('--name <name>', 'what to call it')
    .action(async (id: string, options) =>
      (await load()).addAgent(env, id, { ...agents.opts(), ...options }),
    );
  agents
    .command('delete')
    .description('erase one, with all that it has')
    .argument('<id>', 'its id', filled)
    .option('--yes', 'go ahead; it cannot be undone', false)
    .action(async (id: string, options) => (await load()).erase(env, id, { ...agents.opts(), ...options }));
  program
    .command('delete-account')
    .description('erase all your agents, devices and settings')
    .option('--yes', 'go ahead; it cannot be undone', false)
    .option('--json', 'print JSON', false)
    .action(async (options) => (await load()).erase(env, undefined, options));
}
