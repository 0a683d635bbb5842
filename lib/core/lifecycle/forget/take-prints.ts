import { inThread } from '../../../platform/threads.ts';
import { wordsOf } from '../../messages/message.ts';
import { historyAsTyped } from '../../runs/history.ts';
import { HANDOFF } from '../../workspace/memory-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isMemoryFile } from './order.ts';
import { fingerprinting } from './prints.ts';
import type { Prints, Target } from './tombstones.ts';
import { forEachFile, readInBatches, versionsOf } from './versions.ts';

/** Fingerprints of the target's text, by which its copies are known. */
export async function takePrints(workspace: Workspace, target: Target, through: number): Promise<Prints> {
  if ('text' in target) return { files: [], replies: [], written: [] };
  return 'path' in target ? ofFile(workspace, target.path) : ofSession(workspace, target.session, through);
}

async function ofFile(workspace: Workspace, path: string): Promise<Prints> {
  const byVersion: string[][] = [];
  for await (const batch of readInBatches(workspace, path, await versionsOf(workspace, path))) {
    const bodies = batch.map(({ body }) => body);
    byVersion.push(...(await inThread(workspace.user, fingerprinting, { bodies, wholeLines: false })));
  }
  // A fact that has been moved from the note to another file is no longer the note's.
  return { files: byVersion[0] ?? [], replies: [...new Set(byVersion.flat())], written: [] };
}

async function ofSession(workspace: Workspace, session: string, through: number): Promise<Prints> {
  const { user, agent } = workspace;
  const history = await historyAsTyped(user, { agent, session }, 1, through + 1);
  const authors = new Set(history.map(({ runId }) => `run:${runId}`));
  const written: [string, string[]][] = [];
  const paths = [...(await workspace.everyPath())].filter((path) => isMemoryFile(path) && path !== HANDOFF);
  await forEachFile(paths, async (path) => {
    const added = await linesAddedBy(workspace, path, authors);
    if (added.length > 0) written.push([path, added]);
  });

  // A reply may have quoted a file, so only the user's sentences are the session's own.
  const bodies = history.flatMap((one) => (one.author === 'user' ? [Buffer.from(wordsOf(one))] : []));
  const replies = await inThread(user, fingerprinting, { bodies, wholeLines: false });
  return { files: written.flatMap(([, added]) => added), replies: [...new Set(replies.flat())], written };
}

async function linesAddedBy(workspace: Workspace, path: string, authors: Set<string>): Promise<string[]> {
  const versions = await versionsOf(workspace, path);
  const latest = versions.findIndex(({ author }) => authors.has(author));
  if (latest < 0) return [];

  // A line that the file has ever held is not new, however a run then reformatted it.
  const known = new Set<string>();
  const added: string[] = [];
  for await (const batch of readInBatches(workspace, path, versions.slice(latest).reverse())) {
    const bodies = batch.map(({ body }) => body);
    const prints = await inThread(workspace.user, fingerprinting, { bodies, wholeLines: true });
    for (const [index, { author }] of batch.entries()) {
      for (const print of prints[index] ?? []) {
        if (!known.has(print) && authors.has(author)) added.push(print);
        known.add(print);
      }
    }
  }
  return added;
}
