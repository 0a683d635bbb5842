import { z } from 'zod';
import { localTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { wordsOf } from '../../core/messages/message.ts';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import { type HistoryMessage, historyBetween } from '../../core/runs/history.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { askSmallModel, type Caller } from '../../core/runs/small-model.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import type { Write } from '../../platform/record-type.ts';
import { keyTermsOf } from '../../text/terms.ts';
import { shortened } from '../../text/text.ts';
import { EXTRACTORS } from './extractor.ts';
import { Fact, grounded, NotedFact } from './facts.ts';
import { describeHandling, type Handling, readHandling } from './handling.ts';
import { readStanding, Standing } from './handoff.ts';
import instructions from './prompts/flush.md';

const BATCH_EXCHANGES = 100;
const MAX_BATCH_CHARS = 100_000;

export const Drawn = z.object({
  through: z.number(),
  date: z.string(),
  facts: z.array(NotedFact),
  standing: Standing.nullable(),
  /** The items that the model gave for other features' extractors, by field. */
  extras: z.record(z.string(), z.unknown()).optional(),
});
export type Drawn = z.infer<typeof Drawn>;

export type Flusher = Caller & SessionRef & { workspace: Workspace; features: Behaviour[] };

/**
 * Only the conversation itself is flushed: not what was refused, came from outside, or was sent by a background
 * run.
 */
const isFlushable = ({ trust, withdrawn, unasked }: HistoryMessage) =>
  trust === 'trusted' && !withdrawn && !unasked;

/**
 * Makes the flush's one model call, on the next batch of a session. Returns undefined if the call failed and can
 * be tried again.
 */
export async function draw(
  context: Flusher,
  after: number,
  through: number,
  lastResort: boolean,
): Promise<Drawn | undefined> {
  const { user, workspace, settings } = context;
  const last = Math.min(through, after + BATCH_EXCHANGES);
  const [{ timezone }, all] = await Promise.all([
    readProfile(user),
    historyBetween(user, context, after + 1, last + 1),
  ]);
  const maxChars = Math.min(MAX_BATCH_CHARS, settings.contextTokens);
  const batch = firstBatch(
    all.filter(({ unasked }) => !unasked),
    last,
    maxChars,
    timezone,
  );
  const history = all.filter(({ position }) => position <= batch.through);
  const messages = history.filter(isFlushable);
  const userMessages = messages.filter((one) => one.author === 'user' && keyTermsOf(wordsOf(one)).size > 0);
  if (!userMessages[0]) return { ...batch, facts: [], standing: null };

  const extractors = EXTRACTORS.in(context.features);
  const known = await Promise.all(
    extractors.flatMap(
      ({ field, known }) => known?.(context).then((text) => `<${field}>\n${text}\n</${field}>`) ?? [],
    ),
  );
  const transcript = transcriptOf(messages, await readHandling(context, history), maxChars / 2);
  const { weekday, time } = localTime(userMessages[0].createdAt, timezone);
  const lists = extractors.map(({ field, item }) => [field, z.array(item).catch([])] as const);
  const answer = await askSmallModel(context, {
    purpose: 'flush',
    forUser: true,
    instructions: [instructions, ...extractors.map((extractor) => extractor.instructions)].join('\n'),
    input: [
      `<handoff>\n${await readStanding(workspace)}\n</handoff>`,
      ...known,
      `<conversation day="${weekday} ${batch.date}" from="${time}">\n${transcript.join('\n\n')}\n</conversation>`,
    ].join('\n\n'),
    answer: z.object({ facts: z.array(Fact), handoff: Standing }).extend(Object.fromEntries(lists)),
  });

  if (answer.ok) {
    const { facts, handoff, ...extras } = answer.value;
    return {
      ...batch,
      facts: grounded(z.array(Fact).parse(facts), messages),
      standing: Standing.parse(handoff),
      extras,
    };
  }
  if (!lastResort || answer.reason === 'aborted') return undefined;
  return {
    ...batch,
    facts: userMessages.map((one) => ({ kind: 'said', subject: '', text: shortened(wordsOf(one), 500) })),
    standing: null,
  };
}

/** Each message of the user's is followed by the record of what was done about it, and then by any reply. */
function transcriptOf(messages: HistoryMessage[], handled: Handling[], maxChars: number): string[] {
  return messages.flatMap((one) => {
    const said = `${one.author === 'user' ? 'User' : 'Agent'}: ${shortened(wordsOf(one), maxChars)}`;
    const handling = handled.find(({ request }) => request === one);
    return [one.automatic ? '' : said, handling ? describeHandling(handling) : ''].filter(Boolean);
  });
}

/** A batch is whole exchanges of one local day. */
function firstBatch(
  all: HistoryMessage[],
  last: number,
  maxChars: number,
  timezone: string,
): Pick<Drawn, 'through' | 'date'> {
  const dateOf = ({ createdAt }: HistoryMessage) => localTime(createdAt, timezone).date;
  const date = all[0] ? dateOf(all[0]) : '';
  let chars = 0;
  const next = all.find((one) => {
    chars += Math.min(wordsOf(one).length, maxChars / 2);
    return one.author === 'user' && one !== all[0] && (chars > maxChars || dateOf(one) !== date);
  });
  return { through: next ? next.position - 1 : last, date };
}

/** Hands each extractor its part of the model's answer, and returns the writes that the extractors ask for. */
export async function fileExtras(
  context: Flusher,
  after: number,
  { through, extras = {} }: Drawn,
): Promise<Write[]> {
  const parts = EXTRACTORS.in(context.features)
    .map(({ field, item, file }) => ({ file, items: z.array(item).catch([]).parse(extras[field]) }))
    .filter(({ items }) => items.length > 0);
  if (parts.length === 0) return [];

  const history = await historyBetween(context.user, context, after + 1, through + 1);
  const given = {
    ...context,
    messages: history.filter(isFlushable),
    handled: await readHandling(context, history),
  };
  const writes: Write[] = [];
  for (const { file, items } of parts) writes.push(...(await file(items, given)));
  return writes;
}
