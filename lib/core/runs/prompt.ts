import { structuredPatch } from 'diff';
import type { ToolDefinition } from '../../model/model.ts';
import { leastTrusted } from '../workspace/labels.ts';
import type { FittedFile } from '../workspace/prompt-budget.ts';
import { PROMPT_FILE_NAMES, standardName } from '../workspace/prompt-files.ts';
import { describeSections } from './briefing.ts';
import type { Past } from './epochs.ts';
import { fold } from './fold.ts';
import type { Briefed, Journal, MessageEntry, Opening, ShownFile } from './journal.ts';
import { notes } from './notes.ts';

/** Beyond this many changed lines a diff is slow to make and hard to read, and the whole file is sent. */
const MAX_DIFF_LINES = 200;

/** Renders the fixed part of an epoch. Nothing in it depends on the time, the session or the process. */
export function renderOpening(
  rules: string,
  files: FittedFile[],
  standing: Briefed,
  tools: ToolDefinition[],
  past: Past,
): Opening {
  const trust = leastTrusted(
    [...files, ...past.carried, past.summary].map((part) => part?.trust ?? 'trusted'),
  );
  return { kind: 'opening', ...systemPrompt(rules, files.map(toShown), standing), tools, ...past, trust };
}

export function systemPrompt(
  rules: string,
  files: ShownFile[],
  standing: Briefed,
): Pick<Opening, 'system' | 'files' | 'standing'> {
  const order = ({ path }: ShownFile) => PROMPT_FILE_NAMES.indexOf(standardName(path) ?? '');
  const workspace = files
    .toSorted((a, b) => order(a) - order(b))
    .map(({ path, text }) => notes.file(path, text));
  return {
    system: [rules, workspace.join('\n\n'), describeSections(standing)].filter(Boolean),
    files,
    standing,
  };
}

export type FileNews = Pick<MessageEntry, 'notes' | 'changedFiles' | 'removedFiles' | 'trust'>;

/** What has changed in the prompt files since the model was last shown them. */
export function fileNews(journal: Journal, files: FittedFile[]): FileNews {
  const shown = shownFiles(journal);
  const touched = touchedSinceShown(journal);
  const changed = files.filter((file) => {
    const before = shown.get(file.path);
    return touched.has(file.path) || before?.etag !== file.etag || before.text !== toShown(file).text;
  });

  // The model believes its own change, so it must be told when someone has put the file back as it was.
  const baseOf = ({ path, etag }: ShownFile) =>
    touched.has(path) && shown.get(path)?.etag === etag ? undefined : shown.get(path);
  const changedFiles = changed.map(toShown);
  const removedFiles = [...shown.keys()].filter((path) => !files.some((file) => file.path === path));
  return {
    notes: [
      ...removedFiles.map(notes.fileRemoved),
      ...changedFiles.flatMap((file) => describeChange(baseOf(file), file)),
    ],
    changedFiles,
    removedFiles,
    trust: leastTrusted(changed.map(({ trust }) => trust)),
  };
}

/** The prompt files as the model has been shown them, by path. */
export const shownFiles = fold<ReadonlyMap<string, ShownFile>>(new Map(), (before, entry) => {
  if (entry.kind === 'opening') return new Map(entry.files.map((file) => [file.path, file]));
  if (entry.kind !== 'message') return before;
  const shown = new Map(before);
  for (const file of entry.changedFiles) shown.set(file.path, file);
  for (const path of entry.removedFiles) shown.delete(path);
  return shown;
});

function touchedSinceShown(journal: Journal): Set<string> {
  const since = journal.slice(journal.findLastIndex(({ kind }) => kind === 'message') + 1);
  return new Set(since.flatMap((entry) => (entry.kind === 'result' && entry.changed ? [entry.changed] : [])));
}

function toShown({ path, etag, text, truncated, excerpt, problem }: FittedFile): ShownFile {
  const leftOut = text === '' && problem !== undefined;
  return { path, etag, whole: !truncated && !excerpt && !leftOut, text: leftOut ? `[${problem}]` : text };
}

function describeChange(before: ShownFile | undefined, { path, text }: ShownFile): string[] {
  if (before?.text === text) return [];
  const options = { context: 2, maxEditLength: MAX_DIFF_LINES };
  const patch = before && structuredPatch(path, path, before.text, text, '', '', options);
  const diff = patch?.hunks
    .map(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines].join('\n'))
    .join('\n');
  return [
    diff && diff.length < text.length / 2 ? notes.filePatched(path, diff) : notes.fileReplaced(path, text),
  ];
}
