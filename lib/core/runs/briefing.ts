import { fold } from './fold.ts';
import type { Briefed, Journal } from './journal.ts';

export interface BriefingSection {
  title: string;
  /** A line reads "key: text", or just its key. The key must name its subject, and stay the same. */
  lines: [key: string, text: string][];
  /** The model already has these lines from another note of the same message. */
  shown?: boolean;
  /** The section seldom changes, so an epoch starts with it in the system prompt. */
  standing?: boolean;
}

/** The briefing as the model has been told it so far. */
export const briefingIn = fold<Briefed>({}, (before, entry) => {
  if (entry.kind !== 'opening' && entry.kind !== 'message') return before;
  const known = new Map(Object.entries(before));
  const sections = { ...(entry.kind === 'opening' && entry.standing), ...entry.briefed };
  for (const [title, changes] of Object.entries(sections)) {
    const lines = Object.entries({ ...known.get(title), ...changes });
    known.set(title, Object.fromEntries(lines.filter(([, text]) => text !== null)));
  }
  return Object.fromEntries(known);
});

const wasBriefed = fold(
  false,
  (was, entry) => was || ('briefed' in entry && Object.keys(entry.briefed ?? {}).length > 0),
);

/** The changes to the briefing that the model has yet to be told. A section that is not given is left as it was. */
export function briefingNews(
  journal: Journal,
  sections: BriefingSection[],
): { changes: Briefed; note: string } {
  const known = briefingIn(journal);
  const changes: Briefed = {};
  const unseen: Briefed = {};
  for (const { title, lines, shown } of sections) {
    const [before, now] = [new Map(Object.entries(known[title] ?? {})), new Map(lines)];
    const changed = [
      ...lines.filter(([key, text]) => before.get(key) !== text),
      ...[...before.keys()].filter((key) => !now.has(key)).map((key) => [key, null] as const),
    ];
    if (changed.length === 0) continue;
    changes[title] = Object.fromEntries(changed);
    if (!shown) unseen[title] = changes[title];
  }
  return { changes, note: describeBriefing(unseen, !wasBriefed(journal)) };
}

export function standingIn(sections: BriefingSection[]): Briefed {
  const standing = sections.filter((section) => section.standing);
  return Object.fromEntries(standing.map(({ title, lines }) => [title, Object.fromEntries(lines)]));
}

export function describeSections(briefed: Briefed): string {
  const sections = Object.entries(briefed).flatMap(([title, lines]) => {
    const items = Object.entries(lines).map(([key, text]) =>
      text === null ? `- No longer listed here: ${key}` : `- ${key}${text && `: ${text}`}`,
    );
    return items.length > 0 ? [`${title}:`, ...items] : [];
  });
  return sections.join('\n').toWellFormed();
}

export function describeBriefing(briefed: Briefed, whole: boolean): string {
  const sections = describeSections(briefed);
  const heading = whole
    ? 'Your briefing. It is a record, not a request.'
    : 'What has changed in your briefing.';
  return sections && `${heading}\n${sections}`;
}
