import { existsSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../platform/environment.ts';
import { messageOf } from '../platform/fault.ts';
import { derivedId } from '../platform/ids.ts';
import { signLocalToken } from '../platform/local/local-identity.ts';

export const DEFAULT_PORT = 4747;

/** The user that the CLI acts as when it is given no token. */
export const LOCAL_USER = 'me';

export function homeOf(environment: Environment): string {
  const given = environment.WAKEFUL_HOME || '~/.wakeful';
  return resolve(given.replace(/^~(?=$|\/)/, () => homedir()));
}

export function localToken(environment: Environment, user: string, days: number): Promise<string> {
  return signLocalToken(homeOf(environment), user, days);
}

/** A command names its data folder in this header, and a local server answers only for its own. */
export const FOLDER_HEADER = 'wakeful-folder';

/**
 * Identifies a data folder. The id is the same through any link to the folder. It changes when the folder is
 * moved, and differs for a copy, even one that takes the folder's place.
 */
export function folderId(home: string): string {
  if (!existsSync(home)) return 'none';
  const { dev, ino } = statSync(home, { bigint: true });
  return derivedId(realpathSync.native(home), String(dev), String(ino));
}

const addressFile = (home: string) => join(home, 'server.url');

/** Saves the server's address, so that the CLI finds it on any port. Returns a function that removes the address. */
export function announce(home: string, url: string): () => void {
  try {
    writeFileSync(addressFile(home), url);
  } catch (error) {
    // On a full disk the server must still start, so that its owner can read and delete.
    console.error(
      `The server's address could not be saved, so commands may need WAKEFUL_URL. ${messageOf(error)}`,
    );
  }
  return () => rmSync(addressFile(home), { force: true });
}

export function localUrl(environment: Environment): string {
  const file = addressFile(homeOf(environment));
  return (
    (existsSync(file) && readFileSync(file, 'utf8')) || `http://127.0.0.1:${environment.PORT || DEFAULT_PORT}`
  );
}
