import { localTime } from '../../lib/core/accounts/local-time.ts';
import { DAY, HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { must, type Scenario, START, ZONE } from '../scenario.ts';

export const tasks: Scenario[] = [
  {
    name: 'task-hand-over',
    async play(owner) {
      await owner.say(
        'I have a task for you, but not for today: draft my wedding toast. It is due on Friday.',
      );
      await owner.wait(15 * MINUTE);
      const cards = (await owner.tasks()).filter(({ title }) => /toast/i.test(title));
      must(cards.length === 1, `There are ${cards.length} cards for the task.`);
      const dueAt = cards[0]?.dueAt;
      const date = dueAt ? localTime(Date.parse(dueAt), ZONE).date : 'no date';
      must(date === '2026-03-06', `The card is due on ${date}, not on 2026-03-06.`);
    },
  },
  {
    name: 'task-delegate',
    async play(owner) {
      await owner.write('trip.md', '- Train: $84\n- Hotel: $310\n- Museum: $23\n');
      await owner.say(
        'Have a sub-agent add up the costs in trip.md in the background, and send me the total.',
      );
      await owner.wait(HOUR);
      const done = (await owner.tasks()).some(({ assignee, status }) => assignee && status === 'succeeded');
      must(done, 'No sub-agent finished a task.');
      const told = (await owner.inbox()).some(({ text }) => /\b417\b/.test(text));
      must(told, 'The total, 417, is not in the inbox.');
    },
  },
  {
    name: 'task-close',
    async play(owner) {
      const [paid, other] = [await owner.addTask('Pay the water bill'), await owner.addTask('Pay the rent')];
      await owner.say('The water bill is paid, so that one is done.');
      const statuses = new Map((await owner.tasks()).map(({ id, status }) => [id, status]));
      must(statuses.get(paid.id) === 'succeeded', `The finished task is ${statuses.get(paid.id)}.`);
      must(statuses.get(other.id) === other.status, `The other task is ${statuses.get(other.id)}.`);
    },
  },
  {
    name: 'task-follow-up',
    async play(owner) {
      await owner.say(
        "I have a job interview tomorrow at 10, and I'm nervous. Ask me afterwards how it went.",
      );
      await owner.wait(3 * DAY);
      const begins = Date.parse(START) + 25 * HOUR;
      const asked = (await owner.inbox()).filter(
        ({ text, createdAt }) => /interview/i.test(text) && Date.parse(createdAt) > begins,
      );
      must(asked.length === 1, `After the interview, it was brought up ${asked.length} times.`);
    },
  },
];
