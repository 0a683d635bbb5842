import pMap from 'p-map';
import { ports } from '../../platform/user-scope.ts';
import { findStandardFiles, readStandardFiles, standardName } from './prompt-files.ts';
import { TEMPLATE_AUTHOR } from './provenance.ts';
import { numberedLines } from './revise.ts';
import agents from './templates/AGENTS.md';
import bootstrap from './templates/BOOTSTRAP.md';
import heartbeat from './templates/HEARTBEAT.md';
import identity from './templates/IDENTITY.md';
import memory from './templates/MEMORY.md';
import soul from './templates/SOUL.md';
import tools from './templates/TOOLS.md';
import user from './templates/USER.md';
import type { Change, Workspace } from './workspace.ts';

const TEMPLATES = {
  'SOUL.md': soul,
  'IDENTITY.md': identity,
  'USER.md': user,
  'AGENTS.md': agents,
  'TOOLS.md': tools,
  'MEMORY.md': memory,
  'HEARTBEAT.md': heartbeat,
};

const SEEDING: Change = { author: TEMPLATE_AUTHOR, operation: 'seed', trust: 'trusted' };

/**
 * Adds the standard files that a new workspace lacks, and the operator's own templates. It can be run again after a crash, or twice at once.
 * A folder that someone has filled already has had its first conversation, and gets no BOOTSTRAP.md.
 * USER.md starts as what `mainWorkspace` knows of the user. It counts as a template, so an import replaces it.
 */
export async function seedWorkspace(workspace: Workspace, mainWorkspace?: Workspace): Promise<void> {
  const found = await findStandardFiles(workspace);
  const own = [...ports.profile(workspace.user).templates].map(
    ([path, body]) => [standardName(path) ?? path, body] as const,
  );
  const known = mainWorkspace && (await knownUser(mainWorkspace));
  const texts = new Map<string, Buffer | string>([
    ...Object.entries(TEMPLATES),
    ['BOOTSTRAP.md', bootstrap],
    ...own,
    ...(known ? [['USER.md', known] as const] : []),
  ]);
  const write = (path: string) =>
    workspace.write(path, Buffer.from(texts.get(path) ?? ''), undefined, SEEDING);

  // BOOTSTRAP.md is written first, while it can still be told that the folder was empty. An empty one stands for none.
  if (found.size === 0 && texts.get('BOOTSTRAP.md')?.length) await write('BOOTSTRAP.md');
  await pMap(
    [...texts.keys()].filter((path) => path !== 'BOOTSTRAP.md' && !found.has(path)),
    write,
    { concurrency: 16 },
  );
}

/** The unlabelled lines of a workspace's USER.md, if it has any and they can be read in full. */
async function knownUser(workspace: Workspace): Promise<string | undefined> {
  const [file] = await readStandardFiles(workspace, ['USER.md']);
  if (!file || file.problem) return undefined;
  const lines = numberedLines(file.text, file.untrusted).filter(({ trust }) => trust === 'trusted');
  const text = lines.map((line) => `${line.text}\n`).join('');
  return text.trim() === '' ? undefined : text;
}
