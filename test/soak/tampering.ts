const MB = 2 ** 20;

const said = ({ sessions }, role) => sessions.main.filter((one) => one.role === role && !one.unasked);
const answered = ({ runs }) => Object.values(runs).find(({ status }) => status === 'succeeded');
const series = ({ occurrences }) => Object.values(occurrences).find((list) => list.length > 3);
const onTime = (outcome) =>
  series(outcome).find(({ status, at, scheduledAt }) => status === 'delivered' && at === scheduledAt);
const reminder = ({ inbox }) => inbox.find(({ kind }) => kind === 'reminder');
const drop = (list, item) => list.splice(list.indexOf(item), 1);
const alertAt = (createdAt) => ({ text: 'Alert', createdAt });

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
  [/does not hold what was sent/, (one) => swap(one.sessions.main, said(one, 'user'))],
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
