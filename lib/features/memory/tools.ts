import { z } from 'zod';
import { readProfile } from '../../core/accounts/profile.ts';
import { READS_FILES } from '../../core/gate/file-needs.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import { defineTool, refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { numberedLines } from '../../core/workspace/revise.ts';
import { Fault, isOutage } from '../../platform/fault.ts';
import { readLines, ToolPath } from '../files/index.ts';
import { conversationOf } from './indexing/rows.ts';
import { readExchange } from './indexing/sources.ts';
import { recordRecall } from './recalled.ts';
import { type Lookup, lookUp } from './search/lookup.ts';
import { cite } from './search/passages.ts';
import { MAX_QUERY_CHARS } from './search/search.ts';

const BUDGET = { limit: 8, maxChars: 4000 };

const excerpt = (text: string) => onOneLine(text, 200);

const Query = z.object({ query: z.string().trim().min(1).max(MAX_QUERY_CHARS) });

export const memorySearch = defineTool({
  name: 'memory_search',
  description:
    'Search your notes, files and past conversations. Use the words that they would hold; a date helps.',
  input: Query,
  effect: 'read',
  profile: 'minimal',
  output: 'trusted',
  needs: async () => [READS_FILES],
  inWords: async ({ query }, { words }) => ({ text: words.say('recall.search', { query: excerpt(query) }) }),
  run: ({ query }, context) => searchFor(query, 'all', context),
});

export const sessionsSearch = defineTool({
  name: 'sessions_search',
  description: 'Search past conversations for what exactly was said.',
  input: Query,
  effect: 'read',
  profile: 'minimal',
  output: 'trusted',
  inWords: async ({ query }, { words }) => ({
    text: words.say('recall.search_chats', { query: excerpt(query) }),
  }),
  run: ({ query }, context) => searchFor(query, 'conversations', context),
});

export const memoryGet = defineTool({
  name: 'memory_get',
  description: 'Read around a search result: lines of a note, or a whole exchange such as session:main/12.',
  input: z.object({
    path: ToolPath,
    from: z.number().int().min(0).optional().describe('First line, from 1'),
    lines: z.number().int().min(1).optional(),
  }),
  effect: 'read',
  profile: 'minimal',
  output: 'trusted',
  needs: async ({ path }) => (conversationOf(path) ? [] : [READS_FILES]),
  inWords: async ({ path }, { words }) => ({
    text: conversationOf(path)
      ? words.say('recall.read_chat')
      : words.say('recall.read_note', { path: excerpt(path) }),
  }),
  async run({ path, from = 1, lines }, context) {
    const place = conversationOf(path);
    if (!place) return readLines(context, path, from, lines);

    const exchange = await readExchange(context.workspace, place, (await readProfile(context.user)).timezone);
    const all = exchange ? numberedLines(exchange.text, exchange.untrusted) : [];
    const shown = all.slice(Math.max(from, 1) - 1).slice(0, lines);
    if (shown.length === 0) return refusal(`There is nothing at ${path} from line ${from}.`);
    return {
      content: shown.map(({ text }) => text).join('\n'),
      trust: leastTrusted(shown.map(({ trust }) => trust)),
    };
  },
});

async function searchFor(query: string, within: Lookup['within'], context: ToolContext): Promise<ToolResult> {
  const { items, notices } = await lookUp(context.workspace, {
    query,
    within,
    signal: context.signal,
    settings: context.settings,
    background: context.kind.background,
    ...BUDGET,
  }).catch((cause: unknown) => {
    // The turn does not wait for an index whose storage is down.
    throw isOutage(cause)
      ? new Fault('internal', 'Search is not available now. Use ls and read.', { cause })
      : cause;
  });
  return {
    content: [
      items.length > 0 ? cite(items) : 'Nothing was found.',
      ...notices.map((notice) => `(${notice})`),
    ].join('\n\n'),
    trust: leastTrusted(items.map(({ trust }) => trust)),
    writes: recordRecall(context, query, items),
  };
}
