import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { describeTime } from '../../core/accounts/local-time.ts';
import { type Message, wordsOf } from '../../core/messages/message.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import type { EndContext } from '../../core/runs/contexts.ts';
import { HistoryRecord } from '../../core/runs/history.ts';
import { keys } from '../../core/runs/keys.ts';
import { notes } from '../../core/runs/notes.ts';
import { SessionRecord } from '../../core/runs/sessions.ts';
import { HANDOFF } from '../../core/workspace/memory-files.ts';
import { labelledLines, revise } from '../../core/workspace/revise.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { DAY } from '../../platform/clock.ts';
import { isFileFault } from '../../platform/fault.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { oneLine, sessionSource } from '../../text/note-lines.ts';
import { sectionOf, withSection } from '../../text/sections.ts';
import { keyTermsOf } from '../../text/terms.ts';

const REQUESTS = 'Last requests';
const MAX_REQUESTS = 20;
const REQUESTS_CHARS = 5000;
const REQUEST_CHARS = 1000;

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

const BLANK = withStanding('# Handoff\n', NO_STANDING);

/** Rewrites only the summary's sections. Whatever else someone has put in the file stays. */
export function withStanding(text: string, standing: Standing): string {
  // Each summary is written as a list item, so that it cannot start a heading.
  const body = (words: string) => (words.trim() === '' ? [] : [`- ${oneLine(words)}`]);
  return HEADINGS.reduce(
    (result, [field, heading]) => withSection(result, heading, body(standing[field])),
    text,
  );
}

async function standingLines(workspace: Workspace): Promise<[keyof Standing, string, string][]> {
  const lines = labelledLines(await workspace.read(HANDOFF)).filter(({ trust }) => trust === 'trusted');
  const text = withoutCredentials(lines.map((line) => line.text).join('\n'));
  return HEADINGS.map(([field, heading]) => [field, heading, sectionOf(text, heading).join(' ')]);
}

export async function readStanding(workspace: Workspace): Promise<string> {
  return (await standingLines(workspace)).map(([field, , text]) => `${field}: ${text}`).join('\n');
}

/** The handoff's summary as lines of the briefing. A file that cannot be read gives none. */
export async function standingBriefing(workspace: Workspace): Promise<BriefingSection['lines']> {
  const standing = await standingLines(workspace).catch((error: unknown) =>
    isFileFault(error) ? [] : Promise.reject(error),
  );
  return standing.flatMap(([, heading, text]): BriefingSection['lines'] =>
    text === '' ? [] : [[heading, oneLine(text.replace(/^- /, ''))]],
  );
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
    return withSection(text || BLANK, heading, lines);
  });
}

export async function writeStanding(workspace: Workspace, standing: Standing): Promise<void> {
  await revise(workspace, HANDOFF, { author: 'flush' }, (text) => withStanding(text || BLANK, standing));
}

/** Adds a turn's requests in the user's own words, and how it ended. This needs no model. */
export async function recordRequests(
  { workspace, session, messages, outcome }: EndContext,
  timezone: string,
): Promise<void> {
  const ending = outcome.status === 'succeeded' ? '' : ` [not answered: ${outcome.status}]`;
  await addRequests(
    workspace,
    messages.map((message) => ({ ...message, session, ending })),
    timezone,
  );
}

/** If the handoff is gone or has no requests, rebuilds them from the last day's messages. Returns whether it did. */
export async function repairRequests(workspace: Workspace, timezone: string): Promise<boolean> {
  const { user, agent } = workspace;
  const since = user.clock.now() - DAY;
  try {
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
      requests.push(...userMessages.map((one) => ({ ...one, session: value.id, ending: '' })));
    }
    return await addRequests(
      workspace,
      requests.sort((a, b) => a.createdAt - b.createdAt),
      timezone,
    );
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return false;
  }
}

interface Request extends Message {
  createdAt: number;
  session: string;
  ending: string;
}

async function addRequests(workspace: Workspace, requests: Request[], timezone: string): Promise<boolean> {
  const added = requests
    // The lines are written with no label, so they may hold only the owner's own words.
    .map((one) => ({
      ...one,
      text: one.trust === 'trusted' ? withoutCredentials(wordsOf(one)) : notes.forwardedPointer,
    }))
    // "Thanks" and "ok" would push out what matters.
    .filter(({ text }) => keyTermsOf(text.slice(0, REQUEST_CHARS)).size > 0)
    .map(
      ({ text, createdAt, session, ending }) =>
        `- ${describeTime(createdAt, timezone)}: ${oneLine(text, REQUEST_CHARS)}${ending} (${sessionSource(session)})`,
    );
  if (added.length === 0) return false;

  return revise(workspace, HANDOFF, { author: 'system' }, (text) => {
    const lines = [...new Set([...sectionOf(text, REQUESTS), ...added])].slice(-MAX_REQUESTS);
    while (lines.join('').length > REQUESTS_CHARS) lines.shift();
    return withSection(text || BLANK, REQUESTS, lines);
  });
}
