import { z } from 'zod';
import { localTime } from '../accounts/local-time.ts';
import type { EndContext } from '../runs/feature.ts';
import { labelledLines, revise } from '../workspace/revise.ts';
import { sectionOf, withSection } from '../workspace/sections.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { oneLine, sessionSource } from './note-lines.ts';
import { keyTermsOf } from './terms.ts';

export const HANDOFF = 'handoff.md';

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

/** Only these sections are ours. Whatever else someone puts in the file stays. */
export function withStanding(text: string, standing: Standing): string {
  // As list items, so that no summary can start a heading.
  const body = (words: string) => (words.trim() === '' ? [] : [`- ${oneLine(words)}`]);
  return HEADINGS.reduce(
    (result, [field, heading]) => withSection(result, heading, body(standing[field])),
    text,
  );
}

export async function readStanding(workspace: Workspace): Promise<string> {
  const lines = labelledLines(await workspace.read(HANDOFF)).filter(({ trust }) => trust === 'trusted');
  const text = lines.map((line) => line.text).join('\n');
  return HEADINGS.map(([field, heading]) => `${field}: ${sectionOf(text, heading).join(' ')}`).join('\n');
}

export async function writeStanding(workspace: Workspace, standing: Standing): Promise<void> {
  await revise(workspace, HANDOFF, { author: 'flush' }, (text) => withStanding(text || BLANK, standing));
}

/** Adds a turn's requests in the user's own words, and how it ended. This needs no model. */
export async function recordRequests(context: EndContext, timezone: string): Promise<void> {
  const { workspace, session, messages, outcome } = context;
  const ending = outcome.status === 'succeeded' ? '' : ` [not answered: ${outcome.status}]`;
  const added = messages
    // "Thanks" and "ok" would push out what matters.
    .filter(({ text }) => keyTermsOf(text.slice(0, REQUEST_CHARS)).size > 0)
    .map(({ text, createdAt }) => {
      const { weekday, date, time } = localTime(createdAt, timezone);
      return `- ${weekday} ${date} ${time}: ${oneLine(text, REQUEST_CHARS)}${ending} (${sessionSource(session)})`;
    });
  if (added.length === 0) return;
  await revise(workspace, HANDOFF, { author: 'system' }, (text) => {
    const lines = [...new Set([...sectionOf(text, REQUESTS), ...added])].slice(-MAX_REQUESTS);
    while (lines.join('').length > REQUESTS_CHARS) lines.shift();
    return withSection(text || BLANK, REQUESTS, lines);
  });
}
