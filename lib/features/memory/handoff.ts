import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import {
  catchUpHandoff,
  MAX_REQUESTS,
  REQUESTS,
  type Request,
  reviseHandoff,
  withRequests,
} from '../../core/runs/handoff-requests.ts';
import { HistoryRecord } from '../../core/runs/history.ts';
import { keys } from '../../core/runs/keys.ts';
import { SessionRecord } from '../../core/runs/sessions.ts';
import { BLANK_HANDOFF, HANDOFF } from '../../core/workspace/memory-files.ts';
import { labelledLines, revise } from '../../core/workspace/revise.ts';
import type { Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import { DAY } from '../../platform/clock.ts';
import { isFileFault } from '../../platform/fault.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { oneLine } from '../../text/note-lines.ts';
import { sectionOf, withSection } from '../../text/sections.ts';
import { decodeText } from '../../text/text.ts';

export const Standing = z.object({
  done: z.string(),
  status: z.string(),
  blocked: z.string(),
  next: z.string(),
});
export type Standing = z.infer<typeof Standing>;

const HEADINGS: [keyof Standing, string][] = [
  ['done', 'Done'],
  ['status', 'Where it stands'],
  ['blocked', 'Blocked by'],
  ['next', 'Next'],
];

export const NO_STANDING: Standing = { done: '', status: '', blocked: '', next: '' };

/** Rewrites only the summary's sections. Whatever else someone has put in the file stays. */
export function withStanding(text: string, standing: Standing): string {
  // Each summary is written as a list item, so that it cannot start a heading.
  const body = (words: string) => (words.trim() === '' ? [] : [`- ${oneLine(words)}`]);
  return HEADINGS.reduce(
    (result, [field, heading]) => withSection(result, heading, body(standing[field])),
    text,
  );
}

function standingIn(file: WorkspaceFile | undefined): [keyof Standing, string, string][] {
  const lines = labelledLines(file).filter(({ trust }) => trust === 'trusted');
  const text = lines.map((line) => line.text).join('\n');
  return HEADINGS.map(([field, heading]) => [
    field,
    heading,
    withoutCredentials(sectionOf(text, heading).join('\n')).replaceAll('\n', ' '),
  ]);
}

export async function readStanding(workspace: Workspace): Promise<string> {
  return standingIn(await workspace.read(HANDOFF))
    .map(([field, , text]) => `${field}: ${text}`)
    .join('\n');
}

export interface HandoffGlance {
  /** The summary, as lines of the briefing. */
  lines: BriefingSection['lines'];
  /** False if the file cannot be read as Unicode text, so that no request can be added to it. */
  isUsable: boolean;
}

export async function glanceAtHandoff(workspace: Workspace): Promise<HandoffGlance> {
  try {
    const file = await workspace.read(HANDOFF);
    const lines = standingIn(file).flatMap(([, heading, text]): BriefingSection['lines'] =>
      text === '' ? [] : [[heading, oneLine(text.replace(/^- /, ''))]],
    );
    return { lines, isUsable: !file || decodeText(file.body)?.damaged === false };
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return { lines: [], isUsable: false };
  }
}

/** Replaces a section that another feature keeps. `assertFree` throws if writing must stop. */
export async function writeHandoffSection(
  workspace: Workspace,
  heading: string,
  lines: string[],
  assertFree: () => Promise<unknown>,
): Promise<void> {
  await revise(workspace, HANDOFF, { author: 'system' }, async (text) => {
    if (isDeepStrictEqual(sectionOf(text, heading), lines)) return text;
    await assertFree();
    return withSection(text || BLANK_HANDOFF, heading, lines);
  });
}

export async function writeStanding(workspace: Workspace, standing: Standing): Promise<void> {
  await reviseHandoff(workspace, 'flush', (text) => withStanding(text || BLANK_HANDOFF, standing));
}

/** If the handoff is gone or has no requests, rebuilds them from the last day's messages. Returns whether it did. */
export async function repairRequests(workspace: Workspace, timezone: string): Promise<boolean> {
  const { user, agent } = workspace;
  const since = user.clock.now() - DAY;
  try {
    await catchUpHandoff(workspace);
    const text = labelledLines(await workspace.read(HANDOFF))
      .map((line) => line.text)
      .join('\n');
    if (sectionOf(text, REQUESTS).length > 0) return false;

    const requests: Request[] = [];
    for await (const { value } of user.records.each(SessionRecord, keys.sessions(agent))) {
      const range = {
        prefix: keys.history({ agent, session: value.id }),
        reverse: true,
        limit: 2 * MAX_REQUESTS,
      };
      const history =
        value.updatedAt < since
          ? []
          : (await user.records.list(HistoryRecord, range)).map((one) => one.value).reverse();
      const userMessages = history.filter(
        ({ author, withdrawn, createdAt }) => author === 'user' && !withdrawn && createdAt >= since,
      );
      requests.push(...userMessages.map((one) => ({ ...one, session: value.id })));
    }
    requests.sort((a, b) => a.createdAt - b.createdAt);
    return await revise(workspace, HANDOFF, { author: 'system' }, (old) =>
      withRequests(old, requests, timezone),
    );
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return false;
  }
}
