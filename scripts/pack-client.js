// Packs the TypeScript client alone, as `wakeful-client`, into the current folder or the one that is given.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const { version, license, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'wakeful-client-'));

for (const path of ['client.js', 'types/lib/client', 'types/generated'])
  cpSync(join('dist', path), join(folder, path), { recursive: true });
cpSync('LICENSE', join(folder, 'LICENSE'));
const manifest = {
  name: 'wakeful-client',
  version,
  description: "A typed client for Wakeful's API. It needs only `fetch`.",
  license,
  type: 'module',
  exports: { types: './types/lib/client/index.d.ts', default: './client.js' },
  dependencies: { 'eventsource-parser': dependencies['eventsource-parser'] },
};
writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));

execFileSync('npm', ['pack', '--silent', folder], { cwd: resolve(process.argv[2] ?? '.'), stdio: 'inherit' });
rmSync(folder, { recursive: true });
