import { canonical, inert, typedUrls, urlsIn } from '../../text/urls.ts';
import { wordsOf } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import type { Note } from './contexts.ts';
import type { Journal, MessageEntry } from './journal.ts';
import type { RunKind } from './kinds.ts';

const LINK_TARGET = /\]\((https?:\/\/(?:\\[()]|[^\s()\\]){1,4000})\)/g;

/** The addresses that the model had no hand in: the owner's own, a search's results, and those already fetched. */
export function vouchedUrls(journal: Journal): Set<string> {
  const urls = journal.flatMap((entry) => {
    if (entry.kind === 'message')
      return [
        ...(entry.message.trust === 'untrusted' ? [] : typedUrls(wordsOf(entry.message))),
        ...(entry.web?.sources ?? []),
      ];
    if (entry.kind === 'result') return entry.sources ?? [];
    if (entry.kind !== 'opening') return [];
    const typedByUser = entry.carried.filter(({ role, trust }) => role === 'user' && trust === 'trusted');
    return [
      ...entry.files.flatMap(({ text }) => urlsIn(text)),
      ...typedByUser.flatMap(({ text }) => typedUrls(text)),
      ...(entry.sources ?? []),
    ];
  });
  return new Set(urls.map(canonical));
}

/** The addresses in a page's text. A Markdown link's is taken whole, since it may hold or end in punctuation. */
export function linksIn(text: string): string[] {
  const targets = [...text.matchAll(LINK_TARGET)].map(([, target = '']) => target.replace(/\\([()])/g, '$1'));
  return [...urlsIn(text), ...targets];
}

/** A page that code has read for a run counts as one that the run has fetched. */
export function addressesIn(notes: Note[]): MessageEntry['web'] {
  const pages = notes.filter(({ sources }) => sources);
  if (pages.length === 0) return undefined;
  return {
    sources: pages.flatMap(({ sources = [] }) => sources),
    links: pages.flatMap(({ text }) => linksIn(text)),
  };
}

/**
 * The addresses that a tainted run may fetch unasked. A sealed run has nothing private to give away by its choice, so
 * it may follow links too.
 */
export function fetchableUrls(journal: Journal, { sealed }: RunKind): Set<string> {
  return sealed ? new Set([...shownUrls(journal)].map(canonical)) : vouchedUrls(journal);
}

/** The vouched addresses, and the links on the pages that were read. None can hold any of the user's data. */
export function shownUrls(journal: Journal): Set<string> {
  const onPages = journal.flatMap((entry) => {
    if (entry.kind === 'message') return entry.web?.links ?? [];
    return entry.kind === 'result' && entry.sources ? linksIn(entry.content) : [];
  });
  return new Set([...vouchedUrls(journal), ...onPages]);
}

/**
 * Returns a filter for text that the model wrote. In an untrusted context it disables each link that the model was not
 * shown.
 */
export function sanitiser(journal: Journal, trust: Trust): (text: string) => string {
  const live = trust === 'trusted' ? undefined : shownUrls(journal);
  return (text) => (live ? inert(text, live) : text);
}
