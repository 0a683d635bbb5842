import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, systemCodeOf } from '../fault.ts';

const KEY_BYTES = 32;

/** Reads a key from the data folder, creating it on first use. `loss` says what replacing the key would cost. */
export function keyFile(home: string, name: string, loss: string): Buffer {
  const file = join(home, name);
  if (!existsSync(file)) createKey(home, file);
  const key = readFileSync(file);
  if (key.length >= KEY_BYTES) return key;
  throw new Fault('invalid_settings', `${file} is damaged. Delete it to make a new key; ${loss}.`);
}

/** The server and `wakeful token` may race here. Linking publishes a whole key or none. */
function createKey(home: string, file: string): void {
  const staged = `${file}.${process.pid}`;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(staged, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
  try {
    linkSync(staged, file);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(staged);
  }
}
