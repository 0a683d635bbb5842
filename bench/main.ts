// npm run bench [-- --peer DIR] [-- --only turns|programs|growth|crowd|stalls]

import { execFileSync, spawnSync } from 'node:child_process';
import { cpus, networkInterfaces } from 'node:os';
import { parseArgs } from 'node:util';
import { measureCrowd } from './crowd.ts';
import { measureGrowth } from './growth.ts';
import { startInstantModel } from './instant-model.ts';
import { measurePrograms } from './programs.ts';
import { measureStalls } from './stalls.ts';
import { measureTurns } from './turns.ts';

const { peer, only } = parseArgs({ options: { peer: { type: 'string' }, only: { type: 'string' } } }).values;
const model = await startInstantModel();
const parts = Object.entries({
  turns: () => measureTurns(model, peer),
  programs: () => measurePrograms(model),
  growth: () => measureGrowth(model),
  crowd: () => measureCrowd(model),
  stalls: () => measureStalls(model),
});
if (only && !parts.some(([name]) => name === only))
  throw new Error('--only takes turns, programs, growth, crowd or stalls.');

// The local models are fetched first, so that no figure holds a download or is taken without one of them.
execFileSync(process.execPath, ['bin/wakeful.js', 'fetch-models'], {
  stdio: ['ignore', 'ignore', 'inherit'],
});

const hasNetwork = Object.values(networkInterfaces()).some((addresses) =>
  addresses?.some(({ internal }) => !internal),
);
if (peer && hasNetwork) {
  // Another's program is given no network but loopback, so the whole run starts again in a namespace.
  const again = [
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'sh',
    process.execPath,
    ...process.execArgv,
    ...process.argv.slice(1),
  ];
  // Root needs no user namespace, and in one the server could not give up being root for its sandbox.
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const { status, error } = spawnSync('unshare', [...asRoot, '--net', ...again], {
    stdio: 'inherit',
  });
  if (error) throw new Error('--peer needs Linux, with unshare and ip.', { cause: error });
  process.exit(status ?? 1);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const [name, measure] of parts) if (!only || only === name) await measure();
model.stop();
