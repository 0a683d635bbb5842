import { readdir, readFile, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** A file's time can trail the clock by a tick of the kernel's, or by two seconds on some disks. */
const SLACK_MS = 2000;

/** Raise this when a release reads a watched file in a new way. Every such file then counts as saved, once. */
const EDITION = '2';

const namesIn = (folder: string) => readdir(folder).catch(() => []);
const statOf = (path: string) => stat(path).catch(() => undefined);

/**
 * The agents whose file of this name, in any letter case, has been saved since the last look. It leaves out
 * a user whose folder is not named by their id.
 */
export async function* editedSinceLastLook(
  home: string,
  name: string,
): AsyncIterable<{ user: string; agent: string }> {
  const mark = join(home, 'last-look');
  const isCurrent = (await readFile(mark, 'utf8').catch(() => '')) === EDITION;
  const since = isCurrent ? ((await statOf(mark))?.mtimeMs ?? 0) - SLACK_MS : 0;
  const began = new Date();

  for (const user of (await namesIn(join(home, 'users'))).filter((id) => !id.startsWith('_'))) {
    for (const agent of await namesIn(join(home, 'users', user, 'agents'))) {
      const folder = join(home, 'users', user, 'agents', agent, 'workspace');
      const file = (await namesIn(folder)).find((found) => found.toLowerCase() === name.toLowerCase());
      if (file && ((await statOf(join(folder, file)))?.ctimeMs ?? 0) >= since) yield { user, agent };
    }
  }

  await writeFile(mark, EDITION);
  await utimes(mark, began, began);
}
