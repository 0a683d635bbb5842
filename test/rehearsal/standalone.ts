import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ModelServer } from '../support/model-server.ts';
import { startMoto } from '../support/moto.ts';
import { rehearse } from './rehearsal.ts';
import { synthesize, synthesizeWithSandbox } from './template.ts';

/** A rehearsal of the default tenant, outside any test. It ends with the process. */
export async function standalone({ sandbox = false, ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
  const [assembly, moto, model] = await Promise.all([
    sandbox ? synthesizeWithSandbox(folder) : synthesize(folder),
    startMoto(),
    new ModelServer().start(),
  ]);
  const stack = await rehearse(assembly, { moto: moto.url, model, ...options });
  process.once('SIGINT', () => process.exit()).once('SIGTERM', () => process.exit());
  process.once('exit', () => {
    stack.stop();
    rmSync(folder, { recursive: true });
  });
  return { assembly, model, stack };
}
