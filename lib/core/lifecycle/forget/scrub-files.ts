import { inThread } from '../../../platform/threads.ts';
import { isInName } from '../../../text/phrase.ts';
import { formatOf } from '../../../text/pieces.ts';
import { isNeverText } from '../../../text/text.ts';
import type { Words } from '../../../text/words.ts';
import { wordsFor } from '../../accounts/profile.ts';
import { documentText, hasDocumentName, isDocument } from '../../documents/document-text.ts';
import { HANDOFF } from '../../workspace/memory-files.ts';
import { revise } from '../../workspace/revise.ts';
import type { FileVersion, Workspace } from '../../workspace/workspace.ts';
import type { LifecycleHooks } from '../hooks.ts';
import { type Scan, scanning, scrubbing } from './file-tasks.ts';
import type { Unreached } from './matches.ts';
import { isMemoryFile, type Order } from './order.ts';
import type { Survey } from './survey.ts';
import { forEachFile, readInBatches, versionsOf } from './versions.ts';

type FileReason = Exclude<Unreached['reason'], 'other_agent'>;

/** Looks through every version of every file that could hold a match. Memory files come first. */
export async function surveyFiles(workspace: Workspace, order: Order, survey: Survey): Promise<void> {
  const [paths, words] = await Promise.all([workspace.everyPath(), wordsFor(workspace.user)]);
  const all = [...paths].filter((path) => path !== order.path);
  const others = order.phrase === undefined ? [] : all.filter((path) => !isMemoryFile(path));
  const isNamed = order.phrase === undefined ? () => false : isInName(order.phrase);

  const failed = await forEachFile([...all.filter(isMemoryFile), ...others], async (path) => {
    if (survey.isOutOfTime()) return;
    const miss = (reason: FileReason) => survey.miss(unreached(path, reason, words));
    if (isNamed(path)) miss('name');
    if (isNeverText(path) || hasDocumentName(path)) {
      if (order.phrase === undefined) return;
      return miss((await isInDocument(workspace, order, path)) ? 'document' : 'not_text');
    }

    const versions = await versionsOf(workspace, path);
    // Every old version of the handoff is erased, so those need not be read.
    const wanted = path === HANDOFF ? versions.slice(0, 1) : versions;
    for await (const { id, state, holds, found } of scan(workspace, order, path, wanted)) {
      const isCurrent = id === versions[0]?.id;
      if (state === 'not_text' || (isCurrent && state === 'not_unicode')) {
        if (isCurrent) miss(state);
        continue;
      }
      if (state === 'not_unicode' && !holds) miss('old_version');
      if (isCurrent && holds && formatOf(path) === 'data') miss('data');
      survey.add({ kind: isCurrent ? 'file' : 'version', where: path, whole: false }, found);
      if (holds) survey.paths.add(path);
      if (survey.isOutOfTime()) return;
    }
  });
  for (const path of failed.keys()) survey.miss(unreached(path, 'unreadable', words));
}

/** A document may also have the words in a picture or an old version, so finding none in its text proves nothing. */
async function isInDocument(workspace: Workspace, order: Order, path: string): Promise<boolean> {
  const file = hasDocumentName(path) ? await workspace.read(path) : undefined;
  const read = file && isDocument(file.body) ? await documentText(workspace.user, file.body) : undefined;
  if (!read || 'problem' in read) return false;
  // The order's choice of matches does not apply, because no preview offers any in a document.
  const search = { ...order.inLog(), only: undefined, near: false };
  const [scan] = await inThread(workspace.user, scanning, {
    search,
    format: 'prose',
    bodies: [Buffer.from(read.text)],
  });
  return scan?.holds ?? false;
}

/** Scrubs each of the files, and erases each old version that scrubbing would change. Returns what it could not do. */
export async function scrubFiles(
  workspace: Workspace,
  order: Order,
  paths: Iterable<string>,
  features: LifecycleHooks[],
): Promise<Unreached[]> {
  const failed = await forEachFile(new Set([...paths, HANDOFF]), async (path) => {
    // The old versions are erased even if the file itself cannot be rewritten.
    try {
      await scrubCurrent(workspace, order, path, features);
    } finally {
      const old = (await versionsOf(workspace, path)).slice(1).filter(({ deleted }) => !deleted);
      if (path === HANDOFF) for (const { id } of old) await workspace.purgeVersion(path, id);
      else {
        for await (const { id, holds } of scan(workspace, order, path, old))
          if (holds) await workspace.purgeVersion(path, id);
      }
    }
  });
  const words = await wordsFor(workspace.user);
  return [...failed.keys()].map((path) => unreached(path, 'unreadable', words));
}

async function scrubCurrent(
  workspace: Workspace,
  order: Order,
  path: string,
  features: LifecycleHooks[],
): Promise<void> {
  const current = await workspace.read(path);
  if (!current) return;
  // What is left of an untrusted line is a new line, and must not come out trusted.
  const trust = current.untrusted.length > 0 ? 'untrusted' : 'trusted';
  await revise(workspace, path, { author: 'system', trust }, async (text) => {
    const input = { search: order.inFile(path), format: formatOf(path), text };
    const scrubbed = await inThread(workspace.user, scrubbing, input);
    return features.reduce((left, feature) => feature.afterScrubbing?.(path, left) ?? left, scrubbed);
  });
}

async function* scan(
  workspace: Workspace,
  order: Order,
  path: string,
  versions: FileVersion[],
): AsyncIterable<Scan & { id: string }> {
  for await (const batch of readInBatches(workspace, path, versions)) {
    const input = {
      search: order.inFile(path),
      format: formatOf(path),
      bodies: batch.map(({ body }) => body),
    };
    const scans = await inThread(workspace.user, scanning, input);
    yield* scans.map((one, index) => ({ ...one, id: batch[index]?.id ?? '' }));
  }
}

function unreached(path: string, reason: FileReason, words: Words): Unreached {
  return { where: path, reason, message: words.say(`forget.${reason}`, { path }) };
}
