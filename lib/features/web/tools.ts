import { z } from 'zod';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import { defineTool, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { DAY } from '../../platform/clock.ts';
import { isFault } from '../../platform/fault.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { ports } from '../../platform/user-scope.ts';
import { oneLine } from '../../text/note-lines.ts';
import { shortened, slice } from '../../text/text.ts';
import { canonical } from '../../text/urls.ts';
import { download } from './download.ts';
import { fetchNeeds, IN_READER, whyRefused } from './fetch-needs.ts';
import { pageOf, paragraphs } from './page.ts';
import { FETCH, isReader, SEARCH, whyNotFetch, whyStopReading } from './reader.ts';
import { search } from './search.ts';
import { SEARCH_KEY, SearchSettings } from './settings.ts';

const MAX_QUERY_CHARS = 400;
const PART_CHARS = 20_000;

/** A reader's parts are shorter, so that more pages fit in its context. */
const READER_PART_CHARS = 10_000;

/** A query leaves the server, if only for the provider, so untrusted text may cause only this many searches. */
const MAX_TAINTED_SEARCHES = 10;
export const SearchesRecord = recordType('searches', z.number(), BOOKKEEPING);

/** A failure that quotes nothing from the remote server, and so is trusted. */
export const ownRefusal = (message: string): ToolResult => ({ ...refusal(message), trust: 'trusted' });

export const webFetch = defineTool({
  name: FETCH,
  description: 'Read a page, PDF or other document whose address you were given or a search gave.',
  input: z.object({ url: z.url().max(4000), offset: z.number().int().min(0).optional() }),
  effect: 'read',
  output: 'untrusted',
  needs: ({ url }, context) => fetchNeeds(url, context),
  watchable: { whyNot: async ({ url }, { user }) => whyRefused(user, url) },

  // The address is shown whole, and as it is sent, because it is all that leaves.
  inWords: async ({ url, offset }, { words }) => ({
    text: [
      words.say(offset ? 'web.readOn' : 'web.read', { site: new URL(url).host }),
      words.say('web.address', { url: canonical(url) }),
    ].join('\n'),
  }),

  async run({ url: written, offset = 0 }, context) {
    const { user, signal } = context;
    // A fragment is never sent, and must not come back as part of a link that the model was shown.
    const given = canonical(written);
    const refused =
      whyRefused(user, given) ??
      (isReader(context)
        ? ((await whyStopReading(context)) ?? (await whyNotFetch(context, given)))
        : undefined);
    if (refused) return ownRefusal(refused);

    const downloaded = await download(user, new URL(given), signal);
    const { url, status, content } = downloaded;
    if (content.kind === 'unreadable' && status < 400)
      return refusal(`The page could not be read: ${content.problem}`);
    const { text, remarks } = await pageOf(user, downloaded, signal);
    if (status >= 400) return refusal(`The server answered ${status}.\n${shortened(text, 500)}`);
    if (context.isWatch) return { content: slice(text, offset, text.length), sources: [given, url.href] };

    const end = offset + (isReader(context) ? READER_PART_CHARS : PART_CHARS);
    const position =
      text.length > end
        ? `[${text.length - end} more characters. Read on from offset ${end}.]`
        : offset >= text.length
          ? `[The page has ${text.length} characters of text.]`
          : '';
    return {
      content: paragraphs(
        `From ${url.href}:`,
        slice(text, offset, end),
        remarks.length > 0 ? `[${remarks.join(' ')}]` : '',
        position,
      ),
      sources: [given, url.href],
    };
  },
});

export const webSearch = defineTool({
  name: SEARCH,
  description: 'Search the web.',
  input: z.object({ query: z.string().trim().min(1).max(MAX_QUERY_CHARS) }),
  effect: 'read',
  output: 'untrusted',
  available: (settings) => settings.of(SearchSettings).provider !== undefined,
  watchable: {},
  needs: async (_, context) => [{ capability: 'web', act: 'search', ...(isReader(context) && IN_READER) }],
  inWords: async ({ query }, { words }) => ({
    text: words.say('web.search', { query: onOneLine(query, MAX_QUERY_CHARS) }),
  }),
  async run({ query }, context) {
    const { user, settings, trust, signal } = context;
    const key = await ports.secrets(user).get(SEARCH_KEY);
    if (!key) return ownRefusal('The server has no key for its search provider.');
    const stop = isReader(context) ? await whyStopReading(context) : undefined;
    if (stop) return ownRefusal(stop);
    if ((trust === 'untrusted' || isReader(context)) && !(await takeSearch(context)))
      return ownRefusal(
        `Not searched: after reading outside text, one piece of work may make ${MAX_TAINTED_SEARCHES} searches.`,
      );

    try {
      const hits = await search(settings.of(SearchSettings), key, query, signal);
      const lines = hits.map(
        ({ title, url, snippet }) => `${oneLine(title, 200)}\n${url}\n${oneLine(snippet)}`,
      );
      return { content: lines.join('\n\n') || 'Nothing was found.', sources: hits.map(({ url }) => url) };
    } catch (error) {
      if (isFault(error, 'connector_failed')) return ownRefusal(error.message);
      throw error;
    }
  },
});

/** Counts a search before it is made, for the run, its sub-agents and their readers together. Returns false at the limit. */
function takeSearch({ user, origin }: ToolContext): Promise<boolean> {
  const key = `searches/${origin.budgetGroup}`;
  return untilUncontended(async () => {
    const made = await user.records.get(SearchesRecord, key);
    if ((made?.value ?? 0) >= MAX_TAINTED_SEARCHES) return false;
    const options = { expect: unchanged(made), expiresAt: user.clock.now() + DAY };
    return (
      (await user.records.commit([put(SearchesRecord, key, (made?.value ?? 0) + 1, options)])).ok || CONTENDED
    );
  });
}
