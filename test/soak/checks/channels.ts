import { marksIn } from '../record.ts';

/** The first attempt and six retries. */
const MAX_ATTEMPTS = 7;

/** No outage and no queue of retries holds a notice back for longer. */
const NOTICE_WITHIN_MS = 24 * 3_600_000;

/** Each service lays a text out in its own way, so only letters and digits are compared. */
const isSame = (a, b) => lettersOf(a) === lettersOf(b);
const lettersOf = ({ text }) => text.replace(/&lt;|[\W_]/g, '');

export const isNotice = ({ text }) => text.includes('may not have reached you');

/** Each message that a webhook acknowledged has one run, which no other message has. */
export function* checkChatRuns({ messages }, { sessions }) {
  const asked = (sessions.main ?? []).filter(({ role }) => role === 'user');
  for (const { tag, text } of messages.filter(({ via }) => via)) {
    const runs = asked.filter((one) => one.text === text).map(({ runId }) => runId);
    if (runs.length !== 1) yield `${tag} came from a chat and has ${runs.length} runs`;
    else if (asked.filter(({ runId }) => runId === runs[0]).length > 1) yield `${tag} shares its run`;
  }
}

/** An attempt that the service refused counts too. */
export function* checkChatIsolation({ mark, chat }) {
  for (const other of marksIn(chat.map(({ text }) => text).join()))
    if (other !== mark) yield `the chat got words of ${other}`;
}

/** What is owed to a chat reaches it at most once. Each missing message needs an excuse of its own. */
export function* checkChatDeliveries(diary, outcome) {
  if (!diary.channel) return;
  const owed = owedTo(diary, outcome);
  const missing = [...owed];
  for (const sent of diary.chat.filter(({ arrived }) => arrived)) {
    const index = missing.findLastIndex((one) => isSame(one, sent) && one.at <= sent.at);
    if (index >= 0) missing.splice(index, 1);
    else if (owed.some((one) => isSame(one, sent)) || sent.text.startsWith('Answer to'))
      yield `the chat got "${sent.text}" once too often`;
  }
  const excuses = excusesIn(diary.chat);
  for (const message of missing) {
    const inTime = excuses.filter(({ at }) => at >= message.at && at <= message.at + NOTICE_WITHIN_MS);
    const excuse = inTime.find((one) => isSame(one, message) || isNotice(one));
    if (excuse) excuses.splice(excuses.indexOf(excuse), 1);
    else yield `the chat never got "${message.text}", and nothing excuses that`;
  }
}

/**
 * The reply or the failure of each turn that had a message from the chat, and the inbox, oldest first. Requests for
 * approval are left out, as a chat gets those in other words.
 */
function owedTo({ messages }, { sessions, runs, inbox }) {
  const turns = new Set();
  let turn;
  for (const { text, runId } of (sessions.main ?? []).filter(({ role }) => role === 'user')) {
    if (!turn || !runs[runId].joined) turn = runs[runId];
    if (messages.some((one) => one.via && one.text === text)) turns.add(turn);
  }
  return [
    ...[...turns].map(({ reply, error, endedAt }) => ({
      text: [reply, error?.message].join(' ').trim(),
      at: Date.parse(endedAt),
    })),
    ...inbox
      .filter(({ kind }) => kind !== 'approval')
      .map(({ text, createdAt }) => ({ text, at: Date.parse(createdAt) })),
  ].toSorted((a, b) => a.at - b.at);
}

/**
 * The notices that arrived, and the last attempt of each message whose retries were used up. A chat is sent one message
 * at a time, and a notice has only the retries that are left of the message that it stands for.
 */
export function excusesIn(chat) {
  let refused = 0;
  return chat.filter((attempt) => {
    refused = attempt.arrived ? 0 : refused + 1;
    const isGivenUp = attempt.trouble === 'serviceDown' && refused >= MAX_ATTEMPTS;
    if (isGivenUp) refused = 0;
    return isGivenUp || (attempt.arrived && isNotice(attempt));
  });
}
