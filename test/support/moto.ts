import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pythonWith } from './python.ts';

/** Installs moto if need be, and starts it. It ends with this process. */
export async function startMoto() {
  const python = pythonWith('test/support/moto-requirements.txt', '.moto');
  const moto = spawn(python, ['test/support/serve-moto.py'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(moto, 'exit');
  const [port] = await Promise.race([once(moto.stdout, 'data'), exited]);
  if (moto.exitCode !== null) throw new Error('moto did not start.');
  const stop = () => {
    moto.stdin.end();
    return exited;
  };
  return { url: `http://127.0.0.1:${String(port).trim()}`, stop };
}
