import { canonical, inert, typedUrls, urlsIn } from '../../text/urls.ts';
import { wordsOf } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import type { Journal } from './journal.ts';

/** The addresses that the model had no hand in: the owner's own, a search's results, and those already fetched. */
export function vouchedUrls(journal: Journal): Set<string> {
  const urls = journal.flatMap((entry) => {
    if (entry.kind === 'message')
      return entry.message.trust === 'untrusted' ? [] : typedUrls(wordsOf(entry.message));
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

/** The vouched addresses, and the links on the pages that were read. None can hold any of the user's data. */
export function shownUrls(journal: Journal): Set<string> {
  const onPages = journal.flatMap((entry) =>
    entry.kind === 'result' && entry.sources ? urlsIn(entry.content) : [],
  );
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
