import { linksIn } from '../../core/runs/known-urls.ts';
import type { Need, ToolContext } from '../../core/runs/tool.ts';
import { toolCallsOf } from '../../model/model.ts';
import { isFault } from '../../platform/fault.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { canonical } from '../../text/urls.ts';
import { pagesFitForReader } from './pages-read.ts';
import { canStartReader, FETCH, isReader, RESEARCH } from './reader.ts';

const UNREADABLE_NAME =
  /\.(png|jpe?g|gif|webp|avif|heic|mp[34]|m4a|wav|ogg|mov|webm|zip|gz|tgz|7z|rar|exe|dmg|apk|iso|doc|xls|ppt)$/i;

const AGAIN = 'make this call again, and the owner will be asked.';
const USE_READER = `Not fetched: a link from a page needs the owner's approval. Call ${RESEARCH}, which follows links without it. If that cannot do it, ${AGAIN}`;
const UNREADABLE = `Not fetched: by its name this is a kind of file that cannot be read. If you are sure that it is a page, ${AGAIN}`;

/** A reader asks the owner nothing, and no standing permission widens what it may fetch. */
export const IN_READER = {
  tainted: true,
  allowance: 'none',
  insteadOfAsking:
    'Not allowed. You may fetch only an address that your brief, a search or a page gave, exactly.',
} as const;

export async function fetchNeeds(url: string, context: ToolContext): Promise<Need[]> {
  const need: Need = { capability: 'web', act: 'fetch', url };
  if (isReader(context)) return [{ ...need, ...IN_READER }];
  return [{ ...need, insteadOfAsking: context.approved ? undefined : await whyNotAsk(url, context) }];
}

/** The owner is not asked for a fetch that would fail, or that the reader could make without them. */
async function whyNotAsk(url: string, context: ToolContext): Promise<string | undefined> {
  const refused = whyRefused(context.user, url);
  if (refused || wasTriedBefore(url, context)) return refused;
  if (UNREADABLE_NAME.test(new URL(url).pathname)) return UNREADABLE;

  const isLink =
    context.trust === 'untrusted' &&
    pagesFitForReader(context.journal).some(({ content }) =>
      linksIn(content).map(canonical).includes(canonical(url)),
    );
  return isLink && (await canStartReader(context)) ? USE_READER : undefined;
}

/** Returns what the address guard has against an address, as far as that is known without connecting. */
export function whyRefused(user: UserScope, url: string): string | undefined {
  try {
    ports.outbound(user).check(new URL(url));
    return undefined;
  } catch (error) {
    if (isFault(error, 'address_refused')) return error.message;
    throw error;
  }
}

function wasTriedBefore(url: string, { journal }: ToolContext): boolean {
  const earlier = journal.flatMap((entry) => (entry.kind === 'reply' ? [entry.content] : [])).slice(0, -1);
  return earlier
    .flatMap(toolCallsOf)
    .some(({ name, input }) => name === FETCH && JSON.stringify(input).includes(JSON.stringify(url)));
}
