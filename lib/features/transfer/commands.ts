import type { Command } from 'commander';
import { agentCommand } from '../../cli/agent-command.ts';
import { filled } from '../../cli/arguments.ts';
import { print } from '../../cli/print.ts';

const { env } = process;
const client = async () => (await import('../../cli/client.ts')).connect(env);

export function addCommands(program: Command): void {
  program
    .command('import')
    .description('bring in a workspace, an OpenClaw home or an export')
    .argument('<path>', 'a folder, zip or tar.gz', filled)
    .option('--agent <id>', 'the id that its main agent gets here', filled)
    .option('--encoding <label>', 'read text and zip names that are not Unicode in this, such as gbk', filled)
    .option('--dry-run', 'only report what would come', false)
    .option('--overwrite', 'replace even what you have changed here', false)
    .option('--enable-schedules', 'let its schedules run, and its sub-agents go on', false)
    .option('--json', 'print JSON', false)
    .action(async (path: string, options) => {
      const [{ importFrom }, { describeReport }] = await Promise.all([
        import('./cli/import.ts'),
        import('./cli/report.ts'),
      ]);
      const report = await importFrom(await client(), path, options);
      print(options, report, describeReport(report));
    });

  agentCommand(program, 'export', 'write an agent to a folder, or bring an earlier export up to date')
    .argument('<path>', 'the folder', filled)
    .option('--git', 'also commit it, making the folder a repository if need be', false)
    .action(async (path: string, options) => {
      const done = await (await import('./cli/export.ts')).exportTo(await client(), options.agent, path);
      const committed = options.git
        ? (await import('./cli/git-backup.ts')).commitExport(path, options.agent)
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
