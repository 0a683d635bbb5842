// Builds the `wakeful` command into dist/.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { main: 'lib/cli/main.ts', 'onnx-worker': 'lib/platform/local/onnx-worker.js' },
  outdir: dist,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  loader: { '.md': 'text' },
  write: false,
});

// npx builds again beside a running server, so a file is replaced whole, and only if it has changed.
mkdirSync(dist, { recursive: true });
for (const { path, text } of outputFiles) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}
for (const name of readdirSync(dist)) {
  const path = join(dist, name);
  if (name.endsWith('.js') && !outputFiles.some((file) => file.path === path)) rmSync(path);
}
