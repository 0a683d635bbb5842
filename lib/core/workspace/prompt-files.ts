import { LRUCache } from 'lru-cache';
import type { BlobEntry } from '../../platform/blobs.ts';
import { isFileFault } from '../../platform/fault.ts';
import { decodeText, notUnicode } from '../../text/text.ts';
import { type LineRange, type Trust, trustOfLines } from './labels.ts';
import type { Workspace } from './workspace.ts';

/** The files that the model is shown, in the order of the prompt. */
const SHOWN = [
  'SOUL.md',
  'IDENTITY.md',
  'USER.md',
  'AGENTS.md',
  'TOOLS.md',
  'MEMORY.md',
  'BOOTSTRAP.md',
] as const;

export const PROMPT_FILE_NAMES: readonly string[] = SHOWN;

/** The files at the root that are matched in any letter case. */
export const STANDARD_NAMES = [...SHOWN, 'HEARTBEAT.md'] as const;

export interface PromptFile {
  /** The standard name. `path` may differ from it in letter case. */
  name: string;
  path: string;
  etag: string;
  text: string;
  trust: Trust;
  untrusted: LineRange[];
  /** The text is only a part of the file. */
  excerpt?: boolean;
  /** Why the text is missing or imperfect. */
  problem?: string;
  /** The problem is that labelled lines are left out. */
  withheld?: boolean;
}

const cache = new LRUCache<string, PromptFile>({
  maxSize: 8_000_000,
  sizeCalculation: ({ text }) => text.length + 200,
});

export function standardName(path: string): string | undefined {
  return STANDARD_NAMES.find((name) => name.toLowerCase() === path.toLowerCase());
}

/** The standard files that exist, by standard name. The exact name wins over another letter case. */
export async function findStandardFiles(workspace: Workspace): Promise<Map<string, BlobEntry>> {
  const found = new Map<string, BlobEntry>();
  for await (const entry of workspace.list('', { shallow: true })) {
    const name = standardName(entry.key);
    if (name && (entry.key === name || !found.has(name))) found.set(name, entry);
  }
  return found;
}

/** The prompt files as they are now, whole and in order. When none has changed, this is one listing. */
export function readPromptFiles(workspace: Workspace): Promise<PromptFile[]> {
  return readStandardFiles(workspace, PROMPT_FILE_NAMES);
}

export async function readStandardFiles(
  workspace: Workspace,
  names: readonly string[] = STANDARD_NAMES,
): Promise<PromptFile[]> {
  const found = await findStandardFiles(workspace);
  const files = names.map(async (name) => {
    const entry = found.get(name);
    if (!entry) return undefined;
    const key = workspace.user.cacheKey(workspace.agent, entry.key, entry.stamp);
    const file = cache.get(key) ?? (await readPromptFile(workspace, name, entry.key));
    cache.set(key, file);
    return file;
  });
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

/** The text with each untrusted line left blank, so that the rest can be shown unasked. */
export function trustedText({ text, untrusted }: PromptFile): string {
  if (untrusted.length === 0) return text;
  const lines = text.split('\n');
  return lines
    .map((line, index) => (trustOfLines(untrusted, index + 1, index + 1) === 'trusted' ? line : ''))
    .join('\n');
}

/** Prepares a file for a prompt. An untrusted line would taint every conversation, so it is left out. */
export function withoutUntrusted(file: PromptFile): PromptFile {
  if (file.trust === 'trusted') return file;
  const problem = `${file.path} has lines from an outside source, which are left out. Mark the file as trusted, or remove them.`;
  return {
    ...file,
    text: trustedText(file),
    trust: 'trusted',
    untrusted: [],
    excerpt: true,
    withheld: true,
    problem,
  };
}

async function readPromptFile(
  workspace: Workspace,
  name: string,
  path: string,
): Promise<PromptFile | undefined> {
  try {
    const file = await workspace.read(path);
    if (!file) return undefined;
    const decoded = decodeText(file.body);
    const read = {
      name,
      path,
      etag: file.etag,
      text: decoded?.text ?? '',
      trust: trustOfLines(file.untrusted),
      untrusted: file.untrusted,
    };
    if (!decoded) return { ...read, problem: `${path} is not text, so it is left out. Save it as UTF-8.` };
    return decoded.damaged ? { ...read, problem: notUnicode(path) } : read;
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return {
      name,
      path,
      etag: '',
      text: '',
      trust: 'trusted',
      untrusted: [],
      problem: `${path} is left out. ${error.message}`,
    };
  }
}
