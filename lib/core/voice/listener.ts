import { MINUTE, pause, withDeadline } from '../../platform/clock.ts';
import { isFileFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { errorFields } from '../../platform/log.ts';
import { inThread } from '../../platform/threads.ts';
import type { Recording, Transcriber, Transcript } from '../../platform/transcriber.ts';
import { ports, userFolder } from '../../platform/user-scope.ts';
import { readAccount } from '../budget/account.ts';
import { fixedCharge, obstacleTo, type Payer } from '../budget/fixed-price.ts';
import { chargeTenant, hasCap } from '../budget/tenant.ts';
import type { Attachment } from '../messages/message.ts';
import { hashOf } from '../runs/attachments.ts';
import type { Heard, Listen } from '../runs/listen.ts';
import type { Settings } from '../runs/settings.ts';
import { type Workspace, workspaceRoot } from '../workspace/workspace.ts';
import { measuring } from './recording.ts';

/** The limit on a message's voice notes together. */
const MAX_MINUTES = 10;
/** OpenAI takes no larger file. */
const MAX_BYTES = 25_000_000;
const MAX_WAIT_MS = 8 * MINUTE;
const ATTEMPTS = 3;

type Note = Recording & { seconds: number };

const FREE = { booking: async () => [], settle: async () => undefined };
const refusal = (why: 'off' | 'long' | 'damaged' | 'silent' | 'failed') =>
  ({ code: 'voice_not_heard', params: { why, minutes: MAX_MINUTES } }) as const;

export function listenerOf(settings: Settings): Listen {
  return async (workspace, files, parent) => {
    const { user, agent } = workspace;
    const transcriber = ports.transcriber(user);
    if (!transcriber) return { ...FREE, ...refusal('off') };
    if (files.some(({ size }) => size > MAX_BYTES)) return { ...FREE, ...refusal('long') };

    const notes = (await Promise.all(files.map((file) => open(workspace, file)))).flat();
    if (notes.length < files.length) return { ...FREE, ...refusal('damaged') };
    if (notes.reduce((sum, { seconds }) => sum + seconds, 0) > MAX_MINUTES * 60)
      return { ...FREE, ...refusal('long') };

    const payer = { user, agent, background: false, settings };
    const { cap } = (await obstacleTo(payer, await readAccount(user, settings))) ?? {};
    if (cap) return { ...FREE, code: 'budget_reached', params: cap };

    const results = await withDeadline(parent, MAX_WAIT_MS, (signal) =>
      Promise.all(notes.map((note) => attempt(transcriber, note, payer, signal))),
    );
    return { ...outcomeOf(results), ...bookingOf(transcriber, payer, notes, results) };
  };
}

/** Gives nothing for a file that is no recording, or is not the one that was sent. */
async function open(workspace: Workspace, { path, sha256 }: Attachment): Promise<Note[]> {
  const { user, agent } = workspace;
  try {
    const { body } = (await workspace.read(path)) ?? {};
    const measured = body && hashOf(body) === sha256 && (await inThread(user, measuring, body));
    const key = userFolder(user.id) + workspaceRoot(agent) + path;
    return measured && measured.seconds > 0 ? [{ ...measured, body, key, id: derivedId(key, sha256) }] : [];
  } catch (error) {
    if (isFileFault(error)) return [];
    throw error;
  }
}

async function attempt(
  transcriber: Transcriber,
  note: Note,
  { user, settings }: Payer,
  signal: AbortSignal,
): Promise<Transcript | undefined> {
  for (let tries = 1; ; tries++) {
    try {
      const transcript = await transcriber.transcribe(note, signal);
      user.log('info', 'voice.transcribed', { seconds: Math.round(note.seconds), outcome: transcript.kind });
      return transcript;
    } catch (error) {
      const isLast = tries === ATTEMPTS || signal.aborted;
      user.log(isLast ? 'error' : 'warn', 'voice.failed', errorFields(error));
      if (isLast) return undefined;
      await pause(settings.retryBaseMs * 4 ** tries, signal);
    }
  }
}

function outcomeOf(results: (Transcript | undefined)[]) {
  if (results.includes(undefined)) return refusal('failed');
  const texts = results.flatMap((result) => (result?.kind === 'heard' ? result.text : []));
  if (texts.length < results.length) return refusal('damaged');
  const text = texts.filter(Boolean).join('\n\n');
  return text === '' ? refusal('silent') : { text };
}

/** Whatever the service has listened to is paid for, silence too. */
function bookingOf(
  transcriber: Transcriber,
  payer: Payer,
  notes: Note[],
  results: (Transcript | undefined)[],
): Pick<Heard, 'booking' | 'settle'> {
  const { user, settings } = payer;
  const paid = notes.filter((_, index) => results[index]?.kind === 'heard');
  const usd = paid.reduce((sum, { seconds }) => sum + transcriber.usdFor(seconds), 0);
  return {
    booking: async () =>
      paid.length > 0
        ? fixedCharge(payer, await readAccount(user, settings), { kind: 'voice', calls: paid.length, usd })
        : [],
    async settle() {
      if (hasCap(settings.tenantCaps)) await chargeTenant(user, user.newId(), usd);
      for (const { id } of notes)
        await transcriber
          .discard?.(id)
          .catch((error: unknown) => user.log('warn', 'voice.not_discarded', errorFields(error)));
    },
  };
}
