import { findAgent } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { attach } from '../core/attachments/attach.ts';
import { NO_CAPTION } from '../core/messages/message.ts';
import { acceptMessage } from '../core/runs/accept.ts';
import { defineJob, type JobContext } from '../core/runs/job.ts';
import { MINUTE, pause } from '../platform/clock.ts';
import { Fault, isOutage } from '../platform/fault.ts';
import { remove, type Stored, type Write } from '../platform/record-type.ts';
import { type Arrival, ArrivalRecord, arrivalsOf, MAX_PIECES, piecesIn } from './arrivals.ts';
import type { RemoteFile } from './channel.ts';
import { carryOut, commandIn } from './chat-commands.ts';
import { openLine } from './lines.ts';
import { digestOf, findOrigin, putOrigin } from './origins.ts';
import { quoteOf } from './quotes.ts';
import { tell } from './relay.ts';

/** An album or a cut text is taken to be whole when no more of it has come for this long. */
const SETTLE_MS = 1500;

/** A file that the service still does not hand over after this is given up, so that later messages can go on. */
const MAX_DOWNLOAD_WAIT_MS = 15 * MINUTE;

type Pieces = [Stored<Arrival>, ...Stored<Arrival>[]];

class DownloadFailed extends Error {}

/** The agent's record changed during a download, as it does in a forget, so the message must be read again. */
class AgentChanged extends Error {}

/** Brings a chat's waiting messages into their conversations, in order and with their files. */
export const intakeJob = defineJob(
  ArrivalRecord,
  async (context, { value }) => {
    let settled = 0;
    while (!context.signal.aborted) {
      const waiting = await context.user.records.list(ArrivalRecord, {
        prefix: arrivalsOf(value),
        limit: MAX_PIECES,
      });
      const { count, isOpen } = piecesIn(waiting.map((one) => one.value.message));
      const [first, ...rest] = waiting.slice(0, count);
      if (!first) return undefined;

      if (isOpen && count > settled) {
        settled = count;
        await pause(SETTLE_MS, context.signal);
        continue;
      }
      const outcome = await take(context, [first, ...rest]);
      if (outcome !== 'taken') return outcome;
      settled = 0;
    }
    return 'more';
  },
  { onRestart: true },
);

/** Returns undefined if the message must wait for its files. Its record falls due again in a minute. */
async function take(context: JobContext, pieces: Pieces): Promise<'taken' | 'more' | undefined> {
  const { user } = context;
  const { agent, session, channel, message, receivedAt } = pieces[0].value;
  const [ref, via] = [
    { agent, session },
    { channel, thread: message.thread },
  ];
  const taken = pieces.map(({ key }) => remove(key));
  const command = commandIn(message);

  try {
    if (command)
      await user.records.commit([
        ...taken,
        ...(await carryOut(command, { user, via, ref, words: await wordsFor(user) })),
      ]);
    else await accept(context, pieces, taken);
  } catch (error) {
    if (error instanceof AgentChanged) return 'more';
    const isLate = user.clock.now() - receivedAt >= MAX_DOWNLOAD_WAIT_MS;
    if (error instanceof DownloadFailed && !isLate) return undefined;
    if (!(error instanceof DownloadFailed) && (!(error instanceof Fault) || isOutage(error))) throw error;

    const code = error instanceof Fault ? error.code : 'unavailable';
    user.log('info', 'channel.refused', { channel, code });
    const why = code === 'invalid_request' ? 'unreadable' : code;
    await user.records.commit([
      ...taken,
      tell(user, via, ref, (await wordsFor(user)).say('channel.refused', { why })),
    ]);
  }
  return 'taken';
}

async function accept(context: JobContext, pieces: Pieces, taken: Write[]): Promise<void> {
  const { user, workspace } = context;
  const { agent, session, channel, message } = pieces[0].value;
  const { address, id, order, edited, thread } = message;
  const messages = pieces.map(({ value }) => value.message);
  const chat = { channel, address };
  const [before, answered] = await Promise.all([
    findOrigin(user, chat, id),
    findOrigin(user, chat, message.answers?.id),
  ]);
  const { quote, isNews } = await quoteOf(user, message, { before, answered });
  if (!isNews) return void (await user.records.commit(taken));

  const forwarded = messages.some((one) => one.forwarded);
  const trust = forwarded ? 'untrusted' : 'trusted';
  // An edit comes with the files that the message had already.
  const files = before ? [] : messages.flatMap((one) => one.files);
  const offered = files.map((file) => ({
    name: file.name,
    voice: file.voice,
    read: () => download(context, channel, file),
  }));
  await acceptMessage(user, {
    ...{ agent, session, forwarded, quote },
    text: messages.flatMap(({ text }) => (text.trim() === '' ? [] : text)).join('\n') || NO_CAPTION,
    steers: true,
    replyTo: edited ? undefined : answered?.position,
    via: { channel, thread },
    idempotencyKey: `${channel}/${address}/${id}${edited ? `/${order}` : ''}`,
    attach: offered.length > 0 ? (runId) => attach(workspace, runId, offered, { forwarded }) : undefined,
    alongside: (runId) => [
      ...taken,
      ...messages.map((one) =>
        putOrigin(user, chat, one.id, {
          agent,
          session,
          runId,
          order: one.order,
          digest: digestOf(one),
          trust,
        }),
      ),
    ],
  });
}

async function download(context: JobContext, channel: string, file: RemoteFile): Promise<Buffer> {
  const line = await openLine(context, channel);
  if (!line) throw new DownloadFailed();
  const body = await line
    .download(file)
    .catch((error: unknown) => Promise.reject(isOutage(error) ? new DownloadFailed() : error));
  if ((await findAgent(context.user, context.agent))?.version !== context.record.version)
    throw new AgentChanged();
  return body;
}
