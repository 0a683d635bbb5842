import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { isFileFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { parseLine } from '../../text/note-lines.ts';
import { constraintsIn } from '../workspace/constraints.ts';
import { readPromptFiles, standardName, trustedText } from '../workspace/prompt-files.ts';
import { labelledLines } from '../workspace/revise.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A decision, a correction or a constraint that the owner has on file. */
export interface Ruling {
  path: string;
  text: string;
  /** The heading above the ruling, which may be all that names its subject. It is empty if Wakeful wrote it. */
  heading: string;
}

export const idOf = ({ heading, text }: Ruling) => derivedId(heading, text);

export const TYPED = /^\.memory\/(decisions|feedback)(\/.+)?\.(md|markdown|txt)$/i;
const ITEM = /^\s*([-*+]|\d+[.)]|\|)\s/;
/** The headings that Wakeful writes itself, and any with no letter in it, such as a date. They name no subject. */
const PLAIN_HEADING = /^(Constraints|Feedback|Decisions( of [\d-]+)?|\P{L}*)$/iu;

const cache = new LRUCache<string, Ruling[]>({
  maxSize: 50_000,
  sizeCalculation: (rulings) => rulings.length + 1,
});

export function holdsRulings(path: string): boolean {
  return TYPED.test(path) || standardName(path) === 'MEMORY.md';
}

/**
 * Finds one ruling for each list item or paragraph, and for each heading with none of its own. In MEMORY.md, only the
 * Constraints sections count.
 */
export function rulingsIn(path: string, text: string): Ruling[] {
  const rulings: Ruling[] = [];
  const source = TYPED.test(path) ? text : constraintsIn(text);
  let heading = '';
  let isBare = false;
  let open: Ruling | undefined;
  for (const line of source.replace(/<!--.*?(-->|$)/gs, '').split('\n')) {
    const title = /^#{1,6}\s+(.*)/.exec(line)?.[1]?.trim();
    if (title !== undefined) {
      heading = PLAIN_HEADING.test(title) ? '' : title;
      isBare = heading !== '';
      if (isBare) rulings.push({ path, text: heading, heading: '' });
    }
    if (title !== undefined || line.trim() === '') open = undefined;
    else if (open && !ITEM.test(line)) open.text += ` ${line.trim()}`;
    else {
      if (isBare) rulings.pop();
      isBare = false;
      open = { path, text: textOf(line), heading };
      rulings.push(open);
    }
  }
  return rulings.filter((ruling) => ruling.heading !== '' || /[\p{L}\p{N}]/u.test(ruling.text));
}

/** The flush may put what a line is about in its label alone. */
function textOf(line: string): string {
  const { subject = '', text } = parseLine(line);
  return text.toLowerCase().includes(subject.toLowerCase()) ? text : `${text} (${subject})`;
}

/** Reads the rulings from the files, so that no index is needed. A line from an outside source is never a ruling. */
export async function readRulings(workspace: Workspace): Promise<Ruling[]> {
  const { user, agent } = workspace;
  const memory = (await readPromptFiles(workspace)).find(({ name }) => name === 'MEMORY.md');
  const typed = await pMap(
    workspace.list('.memory'),
    async ({ key: path, stamp }) => {
      if (!TYPED.test(path)) return [];
      const key = user.cacheKey(agent, path, stamp);
      const rulings = cache.get(key) ?? (await readFile(workspace, path));
      cache.set(key, rulings);
      return rulings;
    },
    { concurrency: 16 },
  );
  return [...(memory ? rulingsIn(memory.path, trustedText(memory)) : []), ...typed.flat().reverse()];
}

async function readFile(workspace: Workspace, path: string): Promise<Ruling[]> {
  try {
    const lines = labelledLines(await workspace.read(path));
    return rulingsIn(path, lines.map(({ text, trust }) => (trust === 'trusted' ? text : '')).join('\n'));
  } catch (error) {
    if (!isFileFault(error)) throw error;
    workspace.user.log('warn', 'rulings.file_skipped', { agent: workspace.agent, code: error.code });
    return [];
  }
}
