import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, linkSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const PACKAGE = '@lancedb/lancedb-linux-x64-gnu';
const BINARY = 'lancedb.linux-x64-gnu.node';

/** Puts LanceDB's binary for Lambda beside a bundle, where its loader looks first. */
export function addLanceBinary(root: string, folder: string): void {
  const source = installedBinary(root) ?? fetchedBinary(root);
  try {
    linkSync(source, join(folder, BINARY));
  } catch {
    copyFileSync(source, join(folder, BINARY));
  }
}

function installedBinary(root: string): string | undefined {
  const file = join(root, 'node_modules', PACKAGE, BINARY);
  return existsSync(file) ? file : undefined;
}

/** npm installs only this machine's binary, so on a Mac the Linux one is fetched, once. */
function fetchedBinary(root: string): string {
  const manifest = readFileSync(join(root, 'node_modules/@lancedb/lancedb/package.json'), 'utf8');
  const { version } = z.object({ version: z.string() }).parse(JSON.parse(manifest));
  const cwd = join(root, 'node_modules/.cache/wakeful', `lancedb-${version}`);
  const file = join(cwd, 'package', BINARY);
  if (existsSync(file)) return file;
  mkdirSync(cwd, { recursive: true });
  const archive = execFileSync('npm', ['pack', '--silent', `${PACKAGE}@${version}`], {
    cwd,
    encoding: 'utf8',
  }).trim();
  execFileSync('tar', ['-xzf', archive], { cwd });
  return file;
}
