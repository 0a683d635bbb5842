import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** A folder for each release, written by `npm run pin`. Nothing in one is ever edited. */
export const RELEASES = readdirSync('test/releases').filter((name) =>
  existsSync(`test/releases/${name}/openapi.json`),
);

export const pinnedFile = (release, name) => `test/releases/${release}/${name}`;

export const pinned = (release, part) =>
  JSON.parse(readFileSync(pinnedFile(release, `${part}.json`), 'utf8'));
