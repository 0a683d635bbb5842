import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { synthesize } from '../../rehearsal/template.ts';
import { startMoto } from '../../support/moto.ts';

/** Starts moto, and synthesizes the stack of the release that is being pinned. */
export default async function setup(project) {
  const root = process.env.RELEASE_ROOT;
  if (!root) throw new Error('Start the recorder with `npm run pin -- COMMIT`.');
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
  const { out } = await synthesize(folder, { root });
  const moto = await startMoto();
  project.provide('moto', moto.url);
  project.provide('assembly', out);
  return async () => {
    rmSync(folder, { recursive: true });
    await moto.stop();
  };
}
