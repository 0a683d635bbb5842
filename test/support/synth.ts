import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { synthesize } from '../rehearsal/template.ts';

/** Synthesizes once for a test file. */
export function synthesizedOnce(options) {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
  let stack;
  beforeAll(async () => {
    stack = await synthesize(folder, options);
  }, 170_000);
  afterAll(() => rmSync(folder, { recursive: true }));
  return () => stack;
}
