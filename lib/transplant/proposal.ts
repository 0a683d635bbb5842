import { z } from 'zod';
import { listFiles } from '../memory/index/sources.ts';
import { isFileFault } from '../platform/fault.ts';
import type { JobContext } from '../runs/job.ts';
import { notes } from '../runs/notes.ts';
import { askSmallModel } from '../runs/small-model.ts';
import { readStandardFiles, trustedText } from '../workspace/prompt-files.ts';
import { TEMPLATE_AUTHOR } from '../workspace/provenance.ts';
import { labelledLines } from '../workspace/revise.ts';
import { slice } from '../workspace/text.ts';
import instructions from './prompts/words.md';
import { holdsMemories, matcher, selectFrom } from './select.ts';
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
  const matches = matcher(transplant.subject, words);
  const notices = suggested ? [] : ['The model suggested no words, so only those given were looked for.'];
  const items: Omit<Item, 'number'>[] = [];
  let [files, chars] = [0, 0];
  for (const path of [...(await listFiles(workspace)).keys()].filter(holdsMemories)) {
    const file = await workspace.read(path).catch((error: unknown) => {
      if (!isFileFault(error)) throw error;
      notices.push(`${path} was not looked at. ${error.message}`);
      return undefined;
    });
    const found = file?.author === TEMPLATE_AUTHOR ? [] : selectFrom(path, labelledLines(file), matches);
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
