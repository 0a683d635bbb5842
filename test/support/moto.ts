import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const REQUIREMENTS = 'test/support/moto-requirements.txt';
const PYTHON = '.moto/bin/python';
const INSTALLED = '.moto/installed.txt';

/** Global set-up: installs moto if need be, and starts it for the whole run. */
export default async function setup(project) {
  const wanted = readFileSync(REQUIREMENTS, 'utf8');
  if (!existsSync(INSTALLED) || readFileSync(INSTALLED, 'utf8') !== wanted) {
    console.log('Installing moto into .moto/ …');
    execFileSync('python3', ['-m', 'venv', '--clear', '.moto'], { stdio: 'inherit' });
    execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS], { stdio: 'inherit' });
    writeFileSync(INSTALLED, wanted);
  }
  const moto = spawn(PYTHON, ['test/support/serve-moto.py'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(moto, 'exit');
  const [port] = await Promise.race([once(moto.stdout, 'data'), exited]);
  if (moto.exitCode !== null) throw new Error('moto did not start.');
  project.provide('moto', `http://127.0.0.1:${String(port).trim()}`);
  return async () => {
    moto.stdin.end();
    await exited;
  };
}
