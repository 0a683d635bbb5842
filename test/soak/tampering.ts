import { excusesIn } from './checks/channels.ts';
import { COMMAND_LOGS } from './forms.ts';

const MB = 2 ** 20;

const said = ({ sessions }, role) => sessions.main.filter((one) => one.role === role && !one.unasked);
const answered = ({ runs }) => Object.values(runs).find(({ status }) => status === 'succeeded');
const series = ({ occurrences }) =>
  Object.values(occurrences).find(
    (list) => list.length > 3 && list.some(({ status }) => status === 'delivered'),
  );
const onTime = (outcome) =>
  series(outcome).find(({ status, at, scheduledAt }) => status === 'delivered' && at === scheduledAt);
const reminder = ({ inbox }) => inbox.find(({ kind }) => kind === 'reminder');
const drop = (list, item) => list.splice(list.indexOf(item), 1);
const alertAt = (createdAt) => ({ text: 'Alert', createdAt });
const watchRuns = ({ occurrences }, { diaries: [{ schedules }] }) =>
  occurrences[schedules.find(({ watch }) => watch).id];
const firstReport = ({ inbox }) => inbox.find(({ text }) => text.startsWith('Saw'));
const fromChat = (outcome, { diaries: [{ messages }] }) =>
  said(outcome, 'user').filter(({ text }) => messages.some((sent) => sent.via && sent.text === text));
const fromApp = (outcome, record) =>
  said(outcome, 'user').filter((one) => !fromChat(outcome, record).includes(one));
const chatReply = (chat) => chat.find(({ text, arrived }) => arrived && text.startsWith('Answer to'));

const rewritten =
  (paths, change) =>
  ({ files }) => {
    for (const path of paths) files[path] = change(files[path]);
  };

/** Takes a reply and every excuse out of the chat, and puts these attempts in the reply's place. */
const withheld =
  (attemptsFor) =>
  (_, { diaries: [diary] }) => {
    const [reply, excuses] = [chatReply(diary.chat), excusesIn(diary.chat)];
    const kept = diary.chat.filter((one) => one.text !== reply.text && !excuses.includes(one));
    diary.chat = [...kept, ...attemptsFor(reply)];
  };
const REPLY_IS_MISSING = /never got "Answer to/;

function swap(list, [first, second]) {
  const [a, b] = [list.indexOf(first), list.indexOf(second)];
  [list[a], list[b]] = [second, first];
}

const grown =
  (measure, bytesAt) =>
  (_, { samples }) => {
    for (const sample of samples) sample[measure] += bytesAt(sample.things / samples.at(-1).things);
  };

/** Ways to spoil a busy user's true outcome, or the record, each with what the checker must then say. */
export const TAMPERINGS = [
  [
    /does not hold what was sent/,
    (one, { diaries: [{ messages }] }) =>
      drop(
        one.sessions.main,
        said(one, 'user').find(({ runId }) => messages.some((sent) => sent.runId === runId)),
      ),
  ],
  [/does not hold what was sent/, (one) => one.sessions.main.push(said(one, 'user')[0])],
  [/does not hold what was sent/, (one, record) => swap(one.sessions.main, fromApp(one, record))],
  [/answered twice/, (one) => one.sessions.main.push(said(one, 'assistant')[0])],
  [/each reply once and in order/, (one) => swap(one.sessions.main, said(one, 'assistant'))],
  [/is queued/, (one) => Object.assign(answered(one), { status: 'queued' })],
  [/not to it/, (one) => Object.assign(answered(one), { reply: 'Answer to another.' })],
  [
    /failed for no cause/,
    (one) => Object.assign(answered(one), { status: 'failed', error: { code: 'budget_reached' } }),
  ],
  [/accounts for/, (one) => series(one).pop()],
  [/out of turn/, (one) => series(one).unshift(series(one)[0])],
  [/missed .* for no cause/, (one) => Object.assign(onTime(one), { status: 'missed', reason: 'late' })],
  [/ran at/, (one) => Object.assign(onTime(one), { at: '2027-01-01T00:00:00Z' })],
  [/was delivered \d+ times/, (one) => one.inbox.push(reminder(one))],
  [/was delivered \d+ times/, (one) => drop(one.inbox, reminder(one))],
  [/schedules are not those/, (one) => one.schedules.pop()],
  [/not as it was last written/, (one) => Object.assign(one.files, { 'USER.md': 'Older' })],
  [/lost a version/, (one) => one.versions['USER.md'].fill('Other')],
  [/list.md has .* 0 times/, (one) => Object.assign(one.files, { 'list.md': '' })],
  [
    /list.md has .* 2 times/,
    (one) => Object.assign(one.files, { 'list.md': one.files['list.md'].repeat(2) }),
  ],
  [/has 0 cards/, (one) => one.tasks.splice(0)],
  [/has 2 cards/, (one) => one.tasks.push(...one.tasks)],
  [/command .* is lost/, rewritten(COMMAND_LOGS, () => '')],
  [/command .* more than once/, rewritten(COMMAND_LOGS, (text) => text.repeat(2))],
  [/command .* only some of its files/, rewritten(COMMAND_LOGS.slice(1), () => '')],
  [/change .* is lost/, (one) => drop(one.inbox, firstReport(one))],
  [/change .* was reported 2 times/, (one) => one.inbox.push(firstReport(one))],
  [/unchanged page started a run/, (_, { diaries: [{ changes }] }) => changes.splice(0)],
  [
    /watch's run .* is running/,
    (one, record) => Object.assign(watchRuns(one, record)[0], { status: 'running' }),
  ],
  [/from a chat and has 0 runs/, (one, record) => drop(one.sessions.main, fromChat(one, record)[0])],
  [/from a chat and has 2 runs/, (one, record) => one.sessions.main.push(fromChat(one, record)[0])],
  [
    /shares its run/,
    (one, record) => Object.assign(fromChat(one, record)[0], { runId: fromChat(one, record)[1].runId }),
  ],
  [/does not hold what was sent/, (one, record) => swap(one.sessions.main, fromChat(one, record))],
  [/once too often/, (_, { diaries: [{ chat }] }) => chat.push(chatReply(chat))],
  [REPLY_IS_MISSING, withheld(() => [])],
  [
    REPLY_IS_MISSING,
    withheld((reply) => Array(6).fill({ ...reply, arrived: false, trouble: 'serviceDown' })),
  ],
  [REPLY_IS_MISSING, withheld((reply) => [{ ...reply, text: 'It may not have reached you.', at: 0 }])],
  [/chat got words of/, (_, { diaries: [{ chat }] }) => chat.push({ text: 'I keep bees zq01x.' })],
  [/setting timezone is lost/, (one) => Object.assign(one.me, { timezone: 'UTC' })],
  [/not indexed/, (one) => Object.assign(one.index, { pending: 1 })],
  [/found holds words of/, (one) => one.found.push({ text: 'I keep bees zq01x.' })],
  [/gave 200/, (one) => Object.assign(one.trespasses, { '/v1/runs/theirs': 200 })],
  [/one prompt held/, (_, record) => record.mixedPrompts.push(['zq00x', 'zq01x'])],
  [/was spent on/, (one) => one.usage.push({ ...one.usage[0], costUsd: 11 })],
  [/too many alerts/, (one) => one.inbox.push(...Array(21).fill(alertAt('2026-03-30T12:00Z')))],
  [/MEMORY.md had/, (one) => one.versions['MEMORY.md'].push('x'.repeat(20_001))],
  [/diskBytes grew by .* and then/, grown('diskBytes', (share) => 200 * MB * share ** 2)],
  [/heapBytes grew by .* more than the disk/, grown('heapBytes', (share) => 200 * MB * share)],
];
