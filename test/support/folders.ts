import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Every commit is flushed, which takes far less time in memory. A container may have too little of that. */
const MEMORY = '/dev/shm';
const roomy = existsSync(MEMORY) && statfsSync(MEMORY).bavail * statfsSync(MEMORY).bsize > 2 ** 30;

export function tempFolder() {
  const folder = mkdtempSync(join(roomy ? MEMORY : tmpdir(), 'wakeful-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
