import { spawnSync } from 'node:child_process';
import { FORMS } from './forms.ts';

const [form, ...given] = process.argv.slice(2);
const seeds = given.length > 0 ? given.map(Number) : FORMS[form].seeds;
if (!seeds.every(Number.isInteger)) throw new Error('A seed is a whole number.');

// Each seed has a process of its own, as it measures that process's memory.
for (const seed of seeds) {
  const { status } = spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', '--project', 'soak'],
    {
      env: { ...process.env, SOAK_FORM: form, SOAK_SEED: String(seed) },
      stdio: 'inherit',
    },
  );
  if (status !== 0) process.exitCode = 1;
}
