import { execFileSync } from 'node:child_process';
import {
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

const Manifest = z.object({ optionalDependencies: z.record(z.string(), z.string()) });

/** Puts LanceDB's binary for Lambda beside a bundle, where its loader looks first. */
export function addLance(folder: string): void {
  const name = 'lancedb.linux-x64-gnu.node';
  const source = join(
    forLambda(fileURLToPath(new URL('..', import.meta.url)), '@lancedb/lancedb-linux-x64-gnu'),
    name,
  );
  try {
    linkSync(source, join(folder, name));
  } catch {
    copyFileSync(source, join(folder, name));
  }
}

/** sharp's binary finds libvips by the places that npm gives them. */
export function addSharp(folder: string): void {
  for (const name of ['@img/sharp-linux-x64', '@img/sharp-libvips-linux-x64'])
    cpSync(forLambda(installed('sharp') ?? 'sharp', name), join(folder, 'node_modules', name), {
      recursive: true,
      dereference: true,
    });
}

/** The pool starts each thread from a file of its own, so it cannot be bundled. */
export function addThreadPool(folder: string): void {
  for (const part of ['package.json', 'LICENSE', 'dist'])
    cpSync(join(installed('piscina') ?? 'piscina', part), join(folder, 'node_modules/piscina', part), {
      recursive: true,
      dereference: true,
    });
  const manifest = { imports: { '#worker-thread': './worker-thread.mjs' } };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
}

function installed(name: string): string | undefined {
  const places = createRequire(import.meta.url).resolve.paths(name) ?? [];
  return places.map((place) => join(place, name)).find((folder) => existsSync(join(folder, 'package.json')));
}

/** npm installs only this machine's binaries, so on a Mac the Linux ones are fetched, once. The package in `home` names the version. */
function forLambda(home: string, name: string): string {
  const here = installed(name);
  if (here) return here;
  const version = Manifest.parse(JSON.parse(readFileSync(join(home, 'package.json'), 'utf8')))
    .optionalDependencies[name];
  const cwd = join(home, 'node_modules/.cache', `${name}@${version}`);
  if (!existsSync(join(cwd, 'whole'))) {
    mkdirSync(cwd, { recursive: true });
    const archive = execFileSync('npm', ['pack', '--silent', `${name}@${version}`], {
      cwd,
      encoding: 'utf8',
    });
    execFileSync('tar', ['-xzf', archive.trim()], { cwd });
    renameSync(join(cwd, 'package'), join(cwd, 'whole'));
  }
  return join(cwd, 'whole');
}
