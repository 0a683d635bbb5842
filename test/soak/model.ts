import { allOf, askedIn, byKind, httpError, plan, say, use } from '../support/scripts.ts';
import { fact, readAs, smallModel } from '../support/small-model.ts';
import { addedIn } from '../support/watching.ts';
import { COMMAND_LOGS, PRICE } from './forms.ts';
import { count, marksIn } from './record.ts';

const CHARS_PER_TOKEN = 2.5;
const MAX_ANSWER_CHARS = 10_000;

const PASSING = [
  httpError(529, 'overloaded_error'),
  httpError(500, 'api_error'),
  httpError(429, 'rate_limit_error', { retryAfter: '30' }),
  say('Half a', { breakWith: 'drop' }),
  say('Half a', { breakWith: 'overloaded_error' }),
];
const FINAL = [httpError(400, 'invalid_request_error'), say('No', { stop: 'refusal' })];

/** For each call of a watch's run, so that some runs fail before they speak and some after. */
const WATCH_FAILURE_CHANCE = 0.12;

/** The line before which the agent adds its own, in each file that it shares with others. */
export const ANCHORS = { 'list.md': 'END OF LIST', 'MEMORY.md': '## Durable Facts' };

/** A model that does as it is told, fails now and then, and notes in the record what it saw. */
export function scriptModel(model, record, dice, hazards) {
  const witnessed = (script) => (request) => {
    const json = JSON.stringify(request);
    const marks = marksIn(json);
    if (marks.length > 1) record.mixedPrompts.push(marks);
    const diary = record.diaries.find(({ mark }) => mark === marks[0]);
    const usd = (((json.length + MAX_ANSWER_CHARS) / CHARS_PER_TOKEN) * PRICE.input) / 1e6;
    if (diary) diary.dearestCallUsd = Math.max(diary.dearestCallUsd, usd);
    if (diary) noteResults(request, diary);
    count(record, 'modelCall');
    if (!hazards.active || !dice.chance(0.06)) return script(request);
    count(record, 'modelError');
    if (dice.chance(0.8)) return dice.pick(PASSING);
    diary?.refused.push(...unanswered(request));
    return dice.pick(FINAL);
  };
  const speak = (words) => (request) =>
    plan(use('message', { message: words(request) }), say('NO_REPLY'))(request);
  const report = speak((request) => {
    const asked = askedIn(request);
    return `${/Report zq\S+/.exec(asked)} for ${/\d{4}-\S+ \d\d:\d\d/.exec(asked)}`;
  });
  const watch = (request) =>
    hazards.active && dice.chance(WATCH_FAILURE_CHANCE) ? FINAL[0] : tellChanges(request);
  model.otherwise = witnessed(
    byKind({
      chat,
      task: (request) => say(`Result of ${/zq\d\dx-t\d+/.exec(askedIn(request))}`),
      wake: (request) => (askedIn(request).includes('Watch my page') ? watch : report)(request),
      beat: speak((request) => `Alert ${marksIn(JSON.stringify(request))} level ${dice.below(1e9)}`),
    }),
  );
  const facts = (input) =>
    [...input.matchAll(/I keep (\w+ \w+ \w+)/g)].map(([, what]) => fact('fact', what, `Keeps ${what}.`));
  model.small = witnessed(
    smallModel({
      facts,
      summary: 'They talked.',
      actions: [],
      checks: [],
      breaches: [],
      checklist: readAs({ river: { kind: 'routine', cron: ['0 6,12,15 * * 6'] } }),
    }),
  );
}

function chat(request) {
  const last = request.messages.at(-1).content.at(-1);
  const [, tag, verb, path, rest] = /^\[(\S+)\] (add|track|run) (\S+) ?(.*)/s.exec(last.text ?? '') ?? [];
  if (!verb) return say(`Answer to ${unanswered(request).join(' ')}.`);
  const id = `toolu_${tag}_${request.messages.length}`;
  if (verb === 'track')
    return { tools: [{ id, name: 'task', input: { action: 'create', title: tag, status: 'succeeded' } }] };
  if (verb === 'run') {
    const appends = COMMAND_LOGS.map((log) => `echo '<${tag}>' >> ${log}`);
    return { tools: [{ id, name: 'bash', input: { command: ['mkdir -p logs', ...appends].join(' && ') } }] };
  }
  const edits = [{ oldText: ANCHORS[path], newText: `<${tag}> ${rest}\n${ANCHORS[path]}` }];
  return { tools: [{ id, name: 'edit', input: { path, edits } }] };
}

/** Tells the page's new lines, but for those that the prompt says were told by a run that then failed. */
function tellChanges(request) {
  const prompt = allOf({ ...request, messages: request.messages.slice(0, 1) });
  const added = addedIn(request).flatMap((line) => line.match(/zq\d\dx-c\d+/g) ?? []);
  const news = added.map((tag) => `Saw ${tag}.`).filter((words) => !prompt.includes(words));
  const steps = news.length > 0 ? [use('message', { message: news.join(' ') })] : [];
  return plan(...steps, say('NO_REPLY'))(request);
}

/** The tags of the user's messages since the last full answer. A clean context has a pointer for a tainted one. */
function unanswered({ messages }) {
  const answered = messages.findLastIndex(
    ({ role, content }) =>
      role === 'assistant' && /^Answer to|drew on outside text/.test(content.at(-1).text),
  );
  const blocks = messages.slice(answered + 1).flatMap(({ content }) => content);
  return blocks.flatMap(({ text = '' }) => /^\[(zq\S+)\]/.exec(text)?.[1] ?? []);
}

/** A result that is no error acknowledges the tool's effect. */
function noteResults({ messages }, diary) {
  for (const { type, tool_use_id: id, is_error: failed } of messages.at(-1).content) {
    if (type !== 'tool_result' || failed) continue;
    const tag = id.split('_')[1];
    const asked =
      [...diary.lines, ...diary.commands].find((one) => one.tag === tag) ??
      diary.tasks.find(({ title }) => title === tag);
    if (asked) asked.acknowledged = true;
  }
}
