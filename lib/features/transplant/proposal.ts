import { z } from 'zod';
import type { JobContext } from '../../core/runs/job.ts';
import { notes } from '../../core/runs/notes.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import { readStandardFiles, trustedText } from '../../core/workspace/prompt-files.ts';
import { TEMPLATE_AUTHOR } from '../../core/workspace/provenance.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { Fault, isFileFault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import { decodeText, notUnicode, slice } from '../../text/text.ts';
import { listFiles } from '../memory/index.ts';
import instructions from './prompts/words.md';
import { holdsMemories, selecting } from './select.ts';
import type { Item, Transplant } from './transplant.ts';

const MAX_ITEMS = 2000;
const MAX_FILES = 300;
const MAX_CHARS = 1_000_000;
const MAX_MODEL_WORDS = 40;
const FILE_CHARS = 20_000;

/** The small model only suggests words. Code finds the lines, and the owner decides. */
export async function draftProposal(
  context: JobContext,
  transplant: Transplant,
): Promise<Partial<Transplant>> {
  const { workspace } = context;
  const suggested = await suggestWords(context, transplant.subject);
  const words = [...new Set([...transplant.words, ...(suggested ?? [])])];
  const notices = suggested ? [] : ['The model suggested no words, so only those given were looked for.'];

  const items: Omit<Item, 'number'>[] = [];
  let [files, chars] = [0, 0];
  for (const path of [...(await listFiles(workspace)).keys()].filter(holdsMemories)) {
    const found = await itemsIn(workspace, path, transplant.subject, words).catch((error: unknown) => {
      if (!isFileFault(error)) throw error;
      notices.push(`${path} was not looked at. ${error.message}`);
      return [];
    });
    files += Math.sign(found.length);
    const fitting = found.filter(({ text }, index) => {
      chars += text.length;
      return items.length + index < MAX_ITEMS && files <= MAX_FILES && chars <= MAX_CHARS;
    });
    items.push(...fitting);
    if (fitting.length === found.length) continue;
    notices.push('There is more than one transplant can take. Apply this one, and then propose another.');
    break;
  }

  return { words, notices, items: items.map((item, index) => ({ ...item, number: index + 1 })) };
}

async function itemsIn(
  workspace: Workspace,
  path: string,
  subject: string,
  words: string[],
): Promise<Omit<Item, 'number'>[]> {
  const file = await workspace.read(path);
  const decoded = file && file.author !== TEMPLATE_AUTHOR && decodeText(file.body);
  if (!decoded) return [];
  if (decoded.damaged) throw new Fault('file_unreadable', notUnicode(path));

  // One past the limit shows that there is more than a transplant can take.
  const input = { path, text: decoded.text, untrusted: file.untrusted, subject, words, limit: MAX_ITEMS + 1 };
  return inThread(workspace.user, selecting, input);
}

async function suggestWords(context: JobContext, subject: string): Promise<string[] | undefined> {
  const files = await readStandardFiles(context.workspace, ['USER.md', 'MEMORY.md']);
  const answer = await askSmallModel(context, {
    purpose: 'transplant',
    instructions,
    input: [
      `Subject: ${subject}`,
      ...files.map((file) => notes.file(file.path, slice(trustedText(file), 0, FILE_CHARS))),
    ].join('\n\n'),
    answer: z.object({ words: z.array(z.string()) }),
  });
  if (!answer.ok) return undefined;
  return answer.value.words
    .map((word) => word.trim())
    .filter((word) => word !== '' && word.length <= 100)
    .slice(0, MAX_MODEL_WORDS);
}
