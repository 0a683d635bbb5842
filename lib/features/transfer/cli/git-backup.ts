import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refused } from '../../../cli/client.ts';
import { neverCopied } from '../../../core/workspace/never-copied.ts';

/** Commits an export, and returns whether anything had changed. */
export function commitExport(folder: string, agent: string): boolean {
  const run = (args: string[], input?: string) => {
    const result = spawnSync('git', args, { cwd: folder, encoding: 'utf8', input, maxBuffer: 2 ** 28 });
    if (result.error)
      throw new Refused('The export is written, but --git needs Git, which is not installed.');
    return result;
  };
  const git = (args: string[], input?: string) => {
    const { status, stdout, stderr } = run(args, input);
    if (status !== 0) throw new Refused(`The export is written, but Git failed: ${stderr.trim()}`);
    return stdout;
  };

  if (!existsSync(join(folder, '.git'))) git(['init', '--quiet', '--initial-branch=main']);
  // The workspace's own .gitattributes and .gitignore must not change or leave out any file.
  mkdirSync(join(folder, '.git/info'), { recursive: true });
  writeFileSync(join(folder, '.git/info/attributes'), '* -text -filter -ident -working-tree-encoding\n');

  const paths = git(['ls-files', '-z', '--cached', '--others']).split('\0');
  git(
    ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
    paths.filter((path) => path && !neverCopied(path)).join('\0'),
  );
  if (run(['diff', '--cached', '--quiet']).status === 0) return false;

  const fallbackIdentity =
    run(['config', 'user.email']).status === 0
      ? []
      : ['-c', 'user.name=Wakeful', '-c', 'user.email=wakeful@localhost'];
  git([...fallbackIdentity, 'commit', '--quiet', '--message', `Back up ${agent}`]);
  return true;
}
