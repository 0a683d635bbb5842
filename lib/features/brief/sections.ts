import { localTime } from '../../core/accounts/local-time.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { MessageKey } from '../../text/catalogues/index.ts';
import { oneLine } from '../../text/note-lines.ts';
import { type Locale, type Words, wordsIn } from '../../text/words.ts';
import { lastReview } from '../nightly/index.ts';
import { labelsOf, liveSchedules, type Schedule } from '../schedules/index.ts';
import {
  byUrgency,
  type Card,
  END_OF_DAY,
  type Finding,
  findingsOf,
  Ledger,
  labelOf,
  questionLine,
  questionsOf,
  readBlockers,
  titleOf,
  type Worded,
  waitInWords,
} from '../tasks/index.ts';

const MAX_LINES = 8;

interface Morning {
  now: number;
  timezone: string;
  words: Words;
}

/** One agent's brief, if it has anything to report. It gives every title, and is labelled if one of those is. */
export async function briefFor(
  user: UserScope,
  agent: string,
  since: number,
  locale: Locale,
): Promise<Worded | undefined> {
  const [ledger, schedules, review] = await Promise.all([
    Ledger.read(user, agent),
    liveSchedules(user, agent),
    lastReview(user, agent),
  ]);
  const now = user.clock.now();
  const morning = { now, timezone: locale.timezone, words: wordsIn(locale) };
  const open = byUrgency(ledger.open, now);
  const cardsWith = (...kinds: Finding['kind'][]) =>
    open.filter((card) => findingsOf(card, now).some(({ kind }) => kinds.includes(kind)));
  const onlyAsks = ({ blockedBy }: Card) =>
    blockedBy.length > 0 && blockedBy.every(({ kind }) => kind === 'answer');
  const stuck = cardsWith('stalled', 'blocker_failed').filter((card) => !onlyAsks(card));
  await readBlockers(ledger, stuck.slice(0, MAX_LINES));

  const due = cardsWith('overdue', 'due_soon').map((card) => dueLine(card, morning));
  const sections: [MessageKey, Worded[]][] = [
    ['brief.due', [...due, ...schedules.flatMap(({ value }) => scheduleLine(value, morning) ?? [])]],
    ['brief.questions', open.flatMap((card) => questionLines(card, morning))],
    ['brief.stuck', stuck.map((card) => stuckLine(ledger, card, morning))],
    ['brief.review', review && review.at > since && review.at <= now ? review.findings : []],
  ];
  const filled = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([key, lines]) => section(key, lines, morning));
  if (filled.length === 0) return undefined;
  return {
    text: filled.map(({ text }) => text).join('\n\n'),
    trust: leastTrusted(filled.map(({ trust }) => trust)),
  };
}

function section(heading: MessageKey, lines: Worded[], { words }: Morning): Worded {
  const shown = lines.slice(0, MAX_LINES);
  const more = lines.length > MAX_LINES ? [words.say('brief.more', { count: lines.length - MAX_LINES })] : [];
  const items = [...shown.map(({ text }) => text), ...more].map((line) => `- ${line}`);
  return {
    text: [`**${words.say(heading)}**`, ...items].join('\n'),
    trust: leastTrusted(shown.map(({ trust }) => trust)),
  };
}

function dueLine(card: Card, { now, timezone, words }: Morning): Worded {
  const { text: title, trust } = titleOf(card);
  const at = card.dueAt ?? now;
  const given = localTime(at, timezone).time === END_OF_DAY ? 'day' : 'moment';
  return {
    text: words.say(at <= now ? 'brief.overdue' : 'brief.by', { title, given, at: new Date(at) }),
    trust,
  };
}

function scheduleLine(schedule: Schedule, { now, timezone, words }: Morning): Worded | undefined {
  const { timing, name, enabled } = schedule;
  if (!enabled || timing.kind !== 'at' || timing.at <= now) return undefined;
  if (localTime(timing.at, timezone).date !== localTime(now, timezone).date) return undefined;
  return {
    text: words.say('brief.today', { title: oneLine(name), at: new Date(timing.at) }),
    trust: labelsOf(schedule).name,
  };
}

function questionLines(card: Card, { words }: Morning): Worded[] {
  return questionsOf(card).map(({ question }) => ({
    text: words.say('brief.question', { title: titleOf(card).text, question: questionLine(question) }),
    trust: labelOf(card, 'title', 'blockedBy'),
  }));
}

function stuckLine(ledger: Ledger, card: Card, { words }: Morning): Worded {
  const title = titleOf(card);
  const waits = card.blockedBy.map((wait) => waitInWords(ledger, card, wait, words));
  const text =
    waits.length > 0
      ? words.say('brief.waiting', { title: title.text, waits: words.list(waits.map((wait) => wait.text)) })
      : words.say('brief.unchanged', { title: title.text, at: new Date(card.updatedAt) });
  return { text, trust: leastTrusted([title, ...waits].map(({ trust }) => trust)) };
}
