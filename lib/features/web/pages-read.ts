import { wordsOf } from '../../core/messages/message.ts';
import type { Entry, Journal } from '../../core/runs/journal.ts';
import { toolCallsOf } from '../../model/model.ts';
import { canonical, typedUrls, urlsIn } from '../../text/urls.ts';
import { FETCH, RESEARCH, SEARCH } from './reader.ts';

type Reply = Extract<Entry, { kind: 'reply' }>;

export interface WebResult {
  tool: string;
  /** The reply that made the call. */
  reply: Reply;
  content: string;
  /** The pages that the content came from, or that a search gave. A page that redirected has both its addresses. */
  urls: string[];
}

const HEADING = 'The reader fetched:';

/** The start of a reader's result. It has no blank line, so that nothing which follows one can add to it. */
export function listOfPages(urls: string[]): string {
  return urls.length > 0 ? [HEADING, ...urls].join('\n') : 'The reader fetched no page.';
}

function pagesListedIn(content: string): string[] {
  const [heading, ...urls] = content.split('\n\n', 1).flatMap((list) => list.split('\n'));
  return heading === HEADING ? urls : [];
}

/** What the web tools have given in an epoch, oldest first. */
export function webResultsIn(journal: Journal): WebResult[] {
  let reply: Reply | undefined;
  return journal.flatMap((entry) => {
    if (entry.kind === 'reply') reply = entry;
    if (entry.kind !== 'result' || !entry.sources || !reply) return [];
    const tool = toolCallsOf(reply.content).find(({ id }) => id === entry.callId)?.name ?? '';
    const urls = tool === RESEARCH ? pagesListedIn(entry.content) : entry.sources.map(canonical);
    return [FETCH, SEARCH, RESEARCH].includes(tool) ? [{ tool, reply, content: entry.content, urls }] : [];
  });
}

/**
 * The pages already fetched that a reader may be told of. That leaves out an address that a tainted model made up,
 * even with the owner's leave, and one that only a prompt file gave, such as a private calendar's.
 */
export function pagesFitForReader(journal: Journal): WebResult[] {
  const results = webResultsIn(journal);
  const given = new Set([
    ...ownWordsIn(journal).flatMap(typedUrls).map(canonical),
    ...results.flatMap(({ tool, urls }) => (tool === SEARCH ? urls : [])),
  ]);
  const inPrompt = new Set(promptTextsIn(journal).flatMap(urlsIn).map(canonical));

  return results.filter(({ tool, reply, urls }) => {
    const [asked = ''] = urls;
    const choseCleanly = reply.trust === 'trusted' && !reply.approved && !inPrompt.has(asked);
    return tool === RESEARCH || (tool === FETCH && (given.has(asked) || choseCleanly));
  });
}

/** The words of the messages that hold no outside text. */
export function ownWordsIn(entries: Journal): string[] {
  return entries.flatMap((entry) =>
    entry.kind === 'message' && entry.message.trust === 'trusted' ? wordsOf(entry.message) : [],
  );
}

function promptTextsIn(journal: Journal): string[] {
  return journal
    .flatMap((entry) =>
      entry.kind === 'opening' ? entry.files : entry.kind === 'message' ? entry.changedFiles : [],
    )
    .map(({ text }) => text);
}
