import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const REQUIREMENTS = 'test/support/moto-requirements.txt';
const PYTHON = '.moto/bin/python';
const INSTALLED = '.moto/installed.txt';

/** Installs moto if need be, and starts it. It ends with this process. */
export async function startMoto() {
  const wanted = readFileSync(REQUIREMENTS, 'utf8');
  if (!existsSync(INSTALLED) || readFileSync(INSTALLED, 'utf8') !== wanted) {
    console.error('Installing moto into .moto/ …');
    execFileSync('python3', ['-m', 'venv', '--clear', '.moto'], { stdio: 'inherit' });
    execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS], { stdio: 'inherit' });
    writeFileSync(INSTALLED, wanted);
  }
  const moto = spawn(PYTHON, ['test/support/serve-moto.py'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(moto, 'exit');
  const [port] = await Promise.race([once(moto.stdout, 'data'), exited]);
  if (moto.exitCode !== null) throw new Error('moto did not start.');
  const stop = () => {
    moto.stdin.end();
    return exited;
  };
  return { url: `http://127.0.0.1:${String(port).trim()}`, stop };
}
