import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { node24 } from '../rehearsal/lambdas.ts';
import { synthesize } from '../rehearsal/template.ts';
import { startMoto } from './moto.ts';

/** Starts moto and synthesizes the stack, once for the whole run. */
export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
  const [moto, { out }] = await Promise.all([startMoto(), synthesize(folder)]);
  node24();
  project.provide('moto', moto.url);
  project.provide('assembly', out);
  return async () => {
    rmSync(folder, { recursive: true });
    await moto.stop();
  };
}
