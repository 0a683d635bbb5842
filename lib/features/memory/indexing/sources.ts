import { localTime } from '../../../core/accounts/local-time.ts';
import { filesOf, nameOf, wordsOf } from '../../../core/messages/message.ts';
import { HistoryRecord, historyBetween } from '../../../core/runs/history.ts';
import { keys } from '../../../core/runs/keys.ts';
import { conversationSource, isSearchable } from '../../../core/workspace/change-log.ts';
import type { LineRange } from '../../../core/workspace/labels.ts';
import { TEMPLATE_AUTHOR } from '../../../core/workspace/provenance.ts';
import type { Line } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { isFileFault } from '../../../platform/fault.ts';
import { derivedId } from '../../../platform/ids.ts';
import { isBackground } from '../../../platform/platform.ts';
import { plainFileName } from '../../../text/file-name.ts';
import { decodeText, linesOf, notUnicode, withLineFeeds } from '../../../text/text.ts';
import { dateInPath, dayOf } from '../dates.ts';
import { conversationOf, type Source } from './rows.ts';

/** Reads a note or an exchange for indexing. Returns undefined if it is gone, or is not to be indexed. */
export async function readSource(
  workspace: Workspace,
  name: string,
  timezone: string,
): Promise<Source | undefined> {
  const exchange = conversationOf(name);
  if (exchange) return readExchange(workspace, exchange, timezone);
  const date = dateInPath(name);
  const day = date === undefined ? undefined : dayOf(date);
  try {
    const file = await workspace.read(name);
    // An untouched template holds instructions, and no memory.
    if (!file || file.author === TEMPLATE_AUTHOR) return undefined;
    // The file is indexed under the form in which its name is stored.
    if (file.path !== name) return undefined;

    const { untrusted } = file;
    const etag = derivedId(file.etag, ...untrusted.flat());
    const decoded = decodeText(file.body);
    if (!decoded)
      return { name, day, etag, text: '', untrusted, problem: `${name} is not text, and is not indexed.` };
    const source = { name, day, etag, text: decoded.text, untrusted };
    return decoded.damaged ? { ...source, etag: `${etag}!`, problem: notUnicode(name) } : source;
  } catch (error) {
    if (!isFileFault(error)) throw error;
    return {
      name,
      day,
      text: '',
      untrusted: [],
      etag: 'unreadable',
      problem: `${name} is not indexed. ${error.message}`,
    };
  }
}

/** A message and its reply, with each speaker named on their first line. */
export async function readExchange(
  { user, agent }: Workspace,
  { session, position }: { session: string; position: number },
  timezone: string,
): Promise<Source | undefined> {
  const messages = (await historyBetween(user, { agent, session }, position, position + 1)).filter(
    // A request for approval is code's wording of a call, and the audit trail has the call.
    ({ withdrawn, automatic, kind }) => !withdrawn && !automatic && kind !== 'approval',
  );
  if (!messages[0]) return undefined;

  const lines = messages
    .flatMap((one) => {
      const { author, trust } = one;
      const text = wordsOf(one);
      const spoken = `${author === 'user' ? 'User' : 'Agent'}: ${withLineFeeds(text.toWellFormed().replaceAll('\0', ''))}`;
      // Whoever made a user's file chose its name.
      const files = filesOf(one).map((file) => ({
        text: `Attached: ${plainFileName(nameOf(file))} (${file.path})`,
        trust: author === 'user' && file.name ? ('untrusted' as const) : trust,
      }));
      return [...linesOf(spoken).map((line) => ({ text: line, trust })), ...files];
    })
    .map((line, index): Line => ({ ...line, number: index + 1 }));
  const day = dayOf(localTime(messages[0].createdAt, timezone).date);
  return {
    name: conversationSource(session, position),
    day,
    etag: derivedId(JSON.stringify(lines)),
    text: lines.map(({ text }) => `${text}\n`).join(''),
    untrusted: rangesOf(lines),
  };
}

function rangesOf(lines: Line[]): LineRange[] {
  const ranges: LineRange[] = [];
  for (const { number } of lines.filter(({ trust }) => trust === 'untrusted')) {
    const open = ranges.at(-1);
    if (open?.[1] === number - 1) open[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}

/** Each indexed file's stamp, by path. */
export async function listFiles(workspace: Workspace): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  for await (const { key, stamp } of workspace.list('')) {
    if (isSearchable(key)) stamps.set(key, stamp);
  }
  return stamps;
}

export async function listExchanges({ user, agent }: Workspace): Promise<Set<string>> {
  const prefix = keys.histories(agent);
  const names = new Set<string>();
  for await (const { key, value } of user.records.each(HistoryRecord, prefix)) {
    const session = key.slice(prefix.length, key.lastIndexOf('/'));
    // Background sessions sort last.
    if (isBackground(session)) break;
    names.add(conversationSource(session, value.position));
  }
  return names;
}
