import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Agent } from '../../core/accounts/agents.ts';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import type { BlobEntry } from '../../platform/blobs.ts';
import { isFileFault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { isScript } from '../files/index.ts';
import { codeReading } from './reading/read.ts';
import { distinct, type NamedFile, needs, type Reading, type Requirement } from './requirement.ts';
import { type VisibleFiles, visibleFiles } from './visible-files.ts';

/** These limits are for one skill or schedule. */
const MAX_FILES_READ = 40;
const MAX_LOOK_UPS = 400;
const MAX_FILE_BYTES = 512 * 1024;

/** A skill's or a schedule's text. */
export interface Work {
  /** The path of a skill's file. A schedule has none. */
  path?: string;
  /** A key that changes whenever the text does. */
  stamp: string;
  body(): Promise<Buffer>;
}

export interface SurveyContext {
  user: UserScope;
  features: Behaviour[];
}

const readings = new LRUCache<string, Reading>({
  maxSize: 100_000,
  sizeCalculation: ({ requirements, files }) => requirements.length + files.length + 1,
});

/** Makes a function that finds what a text needs, with the scripts that it names and those that they load in turn. */
export async function surveyor({ user, features }: SurveyContext, agent: Agent) {
  const files = await visibleFiles({ user, features, agent: agent.id });
  const cached = async (path: string, stamp: string, read: () => Promise<Reading>) => {
    const key = user.cacheKey(agent.id, agent.generation, path, stamp);
    const reading = readings.get(key) ?? (await read().catch(unread(path)));
    // A label can be taken off with no change to the stamp.
    if (reading.requirements[0]?.kind !== 'labelled') readings.set(key, reading);
    return reading;
  };

  const readFile = ({ key: path, size, stamp }: BlobEntry) =>
    cached(path, stamp, async () => {
      if (size > MAX_FILE_BYTES) return only(needs('unread', path));
      const file = await files.read(path);
      // What a labelled script names must not reach a clean context.
      if (file?.untrusted?.length) return only(needs('labelled', path));
      return inThread(user, codeReading, { name: path, body: file?.body ?? Buffer.alloc(0) });
    });

  return async ({ path, stamp, body }: Work): Promise<Requirement[]> => {
    const first = await cached(path ?? 'its text', stamp, async () =>
      inThread(user, codeReading, { name: path ?? 'schedule.md', body: await body() }),
    );
    return follow(first, path, files, readFile);
  };
}

async function follow(
  first: Reading,
  start: string | undefined,
  files: VisibleFiles,
  readFile: (entry: BlobEntry) => Promise<Reading>,
): Promise<Requirement[]> {
  const home = posix.dirname(start ?? '');
  const queue = [{ reading: first, path: start }];
  const found: Requirement[] = [];
  let lookUps = 0;

  for (const { reading, path } of queue) {
    const folder = posix.dirname(path ?? '');
    const named = reading.files.slice(0, Math.max(0, MAX_LOOK_UPS - lookUps));
    lookUps += named.length;
    const entries = await Promise.all(named.map((file) => locate(file, folder, home, files)));

    const isOwn = (module: string) =>
      named.some((file, index) => entries[index] && file.path.split(/[./]/)[0] === module);
    found.push(
      ...reading.requirements.filter(({ kind, names }) => kind !== 'python' || !names.some(isOwn)),
      ...named.flatMap((file, index) =>
        !entries[index] && isExpected(file, path)
          ? needs('script', file.path.replace('{baseDir}', folder))
          : [],
      ),
    );

    const fresh = distinct(entries.filter((entry) => entry !== undefined)).filter(
      ({ key }) => (isScript(key) || isSkillFile(key)) && !queue.some((one) => one.path === key),
    );
    const next = fresh.slice(0, Math.max(0, MAX_FILES_READ - queue.length));
    if (next.length < fresh.length || named.length < reading.files.length)
      found.push(needs('unread', `some of the files that ${path ?? 'it'} names`));
    queue.push(
      ...(await Promise.all(next.map(async (one) => ({ path: one.key, reading: await readFile(one) })))),
    );
  }
  return distinct(found);
}

/** A relative path may be meant from the file that names it, from the skill's folder or from the workspace's root. */
function locate({ path, from }: NamedFile, folder: string, home: string, files: VisibleFiles) {
  const plain = (text: string) =>
    text.replace(/^\$\{?HOME\}?\//, '~/').replace(/^(\$\w+|\$?\{\w+\})(\/|$)/, './');
  const entered = from === undefined ? [] : [plain(from), posix.join(folder, plain(from))];
  const folders = [...entered, folder, home, '.', posix.join(home, 'scripts'), posix.dirname(folder)];
  return files.find(plain(path), [...new Set(folders)]);
}

/** A skill's examples name files such as `path/to/script.py`, which nobody expects to exist. */
function isExpected({ path, required, from }: NamedFile, namedIn: string | undefined): boolean {
  const rest = path.replace(/^(\{baseDir\}|\$\{?HOME\}?)\//, '');
  if (!required || /[$<>{}*\s]|path\/to\/|^\/(tmp|dev|etc|usr)\//.test(rest)) return false;
  if (namedIn === undefined) return true;
  if (!/\.md$/i.test(namedIn)) return from === undefined || !from.includes('$');
  return /^(\{baseDir\}|(\.\/)?(scripts|skills|bin))\/|\/\.openclaw\//.test(path);
}

const only = (requirement: Requirement): Reading => ({ requirements: [requirement], files: [] });

const unread = (path: string) => (error: unknown) => {
  if (!isFileFault(error)) throw error;
  return only(needs('unread', path));
};
