import { ApiError, type InboxItem, isPassing, newKey } from '../../lib/client/index.ts';
import { api, catchUp, changes } from '../core/api.ts';
import { signedIn } from '../core/auth.ts';
import { explain } from '../core/explain.ts';
import { kept, useKept } from '../core/kept.ts';
import { say } from '../core/say.ts';
import { stored } from '../core/stored.ts';

const OUTBOX = 'outbox/';
const QUOTED_CHARS = 200;

/** A message that is being written. */
export interface Draft {
  text: string;
  files: File[];
  /** A recording, which the server transcribes. */
  voice?: File;
  /** The inbox item that it answers. */
  answers?: { id: string; text: string };
}

/** It keeps its key through every try, reload and tab, so the server takes it once. */
export interface Outgoing extends Draft {
  key: string;
  postedAt: number;
  agent: string;
  session: string;
  forwarded?: boolean;
  /** Set once it is accepted. */
  runId?: string;
  /** Set if it was refused. */
  problem?: string;
}

const all = () =>
  kept
    .names(OUTBOX)
    .flatMap((name) => kept.get<Outgoing>(name) ?? [])
    .sort((a, b) => a.postedAt - b.postedAt);

export function useOutbox(agent: string, session: string): Outgoing[] {
  useKept(OUTBOX);
  return all().filter((one) => one.agent === agent && one.session === session);
}

export const hasUnsentMessages = () => all().some(({ runId }) => !runId);

export const discard = (key: string) => kept.set(OUTBOX + key, undefined);

export function post(message: Omit<Outgoing, 'key' | 'postedAt'>, key = newKey()): void {
  const postedAt = Math.max(Date.now(), (all().at(-1)?.postedAt ?? 0) + 1);
  kept.set(OUTBOX + key, { ...message, key, postedAt });
  void flush();
}

export const draftName = (agent: string, session: string) => `${agent}/chat/${session}`;

function changeDraft(agent: string, session: string, change: (last: Draft) => Draft): void {
  const name = `draft/${draftName(agent, session)}`;
  kept.set(name, change(kept.get<Draft>(name) ?? { text: '', files: [] }));
}

/** Moves a refused message back into its conversation's box, ahead of whatever is there. */
export function takeBack({ key, agent, session, text, files, voice, answers }: Outgoing): void {
  changeDraft(agent, session, (last) => ({
    text: [text, last.text].filter(Boolean).join('\n'),
    files: [...files, ...(voice ? [voice] : []), ...last.files],
    answers,
  }));
  discard(key);
}

/** Makes the conversation's next message an answer to this delivery. */
export function startReply({
  agent,
  session,
  id,
  text,
}: Pick<InboxItem, 'agent' | 'session' | 'id' | 'text'>): void {
  const answers = { id, text: [...text].slice(0, QUOTED_CHARS).join('') };
  changeDraft(agent, session, (last) => ({ ...last, answers }));
}

/** After a forget, what the server had accepted is the history's to show, and a quote may be out of date. */
export function forgetOutgoing(agent: string, { isGone }: { isGone: boolean }): void {
  for (const { key, runId } of all().filter((one) => one.agent === agent)) if (runId || isGone) discard(key);
  for (const name of kept.names(`draft/${draftName(agent, '')}`)) {
    const { answers, ...draft } = kept.get<Draft>(name) ?? { text: '', files: [] };
    if (answers) kept.set(name, draft.text === '' && draft.files.length === 0 ? undefined : draft);
  }
}

let isFlushing = false;

/** One tab sends at a time. */
async function flush(): Promise<void> {
  if (isFlushing) return;
  isFlushing = true;
  try {
    await (navigator.locks?.request('wakeful.outbox', sendAll) ?? sendAll());
  } finally {
    isFlushing = false;
  }
}

/** In order. It stops at the first that may yet go through. */
async function sendAll(): Promise<void> {
  const user = signedIn.value;
  const next = () => user === signedIn.value && all().find(({ runId, problem }) => !runId && !problem);
  for (let message = next(); message; message = next()) {
    const outcome = await send(message);
    if (!outcome) return;
    const current = kept.get<Outgoing>(OUTBOX + message.key);
    if (current && !current.runId) kept.set(OUTBOX + message.key, { ...current, ...outcome });
    void catchUp();
  }
}

async function send({ key, agent, session, text, answers, forwarded, files, voice }: Outgoing) {
  const read = async (file: File) => ({
    name: file.name,
    voice: file === voice || undefined,
    bytes: new Uint8Array(await file.arrayBuffer()),
  });
  try {
    const message = {
      key,
      session,
      text,
      forwarded,
      replyTo: answers?.id,
      files: await Promise.all([...files, ...(voice ? [voice] : [])].map(read)),
    };
    return { runId: (await api.send(agent, message)).id };
  } catch (error) {
    const mayPass = isPassing(error) || (error instanceof ApiError && error.status === 401);
    return mayPass ? undefined : { problem: explain(error) };
  }
}

/** An earlier release kept the outbox in local storage, and its files only as long as the page. */
function adoptEarlierOutbox(): void {
  const earlier = stored<(Outgoing & { user: string; fileCount: number; replyTo?: string })[]>('outbox');
  for (const [postedAt, { user, fileCount, replyTo, ...message }] of (earlier.get() ?? []).entries()) {
    const problem = message.problem ?? (fileCount > 0 ? say('outbox.filesLost') : undefined);
    const answers = replyTo ? { id: replyTo, text: '' } : undefined;
    if (user === signedIn.value)
      kept.set(OUTBOX + message.key, { ...message, answers, postedAt, files: [], problem });
  }
  earlier.set(undefined);
}

/** Tries again whenever the server has been heard from. */
export function keepSending(signal: AbortSignal): void {
  adoptEarlierOutbox();
  for (const { key, runId } of all()) if (runId) discard(key);
  signal.addEventListener('abort', changes.listen(flush));
}
