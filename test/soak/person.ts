import { createHash } from 'node:crypto';
import { DAY, HOUR, iso, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { Caller, MAX_TRIES } from './caller.ts';
import { ANCHORS } from './model.ts';

const NOUNS = 'bees maps clocks ferns stamps kites drums boats seeds lamps coins tiles'.split(' ');

/** Sunday's small hours are when clocks change. Santiago's change at Saturday's midnight. */
const CRONS = ['30 2 * * 0', '30 1 * * 0', '0 2 * * 0', '30 23 * * 6', '0 9 1,15 * *', '15 8 * * 1'];

/** A user, who writes in their diary what the server acknowledged. */
export class Person {
  #tags = 0;

  constructor({ diary, client, server, record, dice, chats, pages }) {
    Object.assign(this, { diary, server, record, dice, chats, pages });
    this.api = new Caller({ client, server, record, dice });
  }

  async setUp({ pace }) {
    const { habit, settings, mark, index, channel, watches } = this.diary;
    await this.api.insist('PATCH', '/v1/me', { json: settings });
    await this.#put('USER.md', `# User\n\nKnown as ${mark}.\n`);
    await this.#put('SOUL.md', `# Soul\n\nServe ${mark}.\n`);
    await this.api.insist('PUT', `${A}/files/list.md`, { body: `${ANCHORS['list.md']}\n` });
    if (habit === 'idle') return;
    if (channel) await this.chats.pair(this.diary, this.api);
    if (watches) await this.#watch((48 * HOUR) / pace);
    const cron = (expr) => ({ kind: 'cron', expr });
    await this.#schedule(cron(CRONS[index % 4]), 'reminder');
    if (habit === 'busy') await this.#schedule({ kind: 'every', everyMs: (61 * HOUR) / pace }, 'reminder');
    if (habit === 'busy' || habit === 'thrifty') await this.#schedule(cron(this.dice.pick(CRONS)), 'message');
    if (habit === 'watchful')
      await this.#put('HEARTBEAT.md', '- Every Saturday at 06:00, 12:00 and 15:00, check the river\n');
  }

  async chat() {
    const { diary, dice } = this;
    const session = dice.pick(['main', 'main', 'side']);
    for (let left = 1 + dice.below(diary.habit === 'thrifty' ? 5 : 3); left > 0; left--) {
      const tag = this.#tag('m');
      const via = session === 'main' && dice.chance(0.6) ? diary.channel : undefined;
      const message = { tag, session, via, text: `[${tag}] ${this.#words(tag, via)}` };
      diary.messages.push(message);
      await (via ? this.chats.say(diary, message.text) : this.#send(message));
    }
    if (dice.chance(0.05) && diary.messages.at(-1).runId)
      await this.api.insist('POST', `${A}/sessions/${session}/reset`);
    const hasAnswered = diary.messages.some(({ replyTo }) => replyTo);
    if (diary.watches && dice.chance(hasAnswered ? 0.2 : 1)) await this.#answerReport();
  }

  async note() {
    const path = `notes/${this.dice.below(3)}.md`;
    if (!this.diary.files[path]?.at(-1) || this.dice.chance(0.8))
      return this.#put(path, `${this.#tag('n')} ${this.#sentence()}\r\n日本語\n`);
    // A try that seemed to fail may have deleted it.
    await this.api.insist('DELETE', `${A}/files/${path}`, {}, { also: 404 });
    this.diary.files[path].push(null);
  }

  /** Adds a line to the file that the agent may be editing at the same moment. */
  async list() {
    const line = { path: 'list.md', tag: this.#tag('l'), acknowledged: false };
    this.diary.lines.push(line);
    while (!line.acknowledged) {
      const { text, headers } = await this.api.insist('GET', `${A}/files/list.md`);
      const change = { body: `<${line.tag}>\n${text}`, headers: { 'if-match': headers.get('etag') } };
      line.acknowledged =
        text.includes(`<${line.tag}>`) ||
        (await this.api.insist('PUT', `${A}/files/list.md`, change, { also: 412 })).status === 200;
    }
  }

  async task() {
    const assigned = this.dice.chance(0.5);
    const task = { title: this.#tag('t'), assigned, acknowledged: true, fields: {} };
    const json = { title: task.title, assignee: assigned ? 'main' : null };
    const { id } = await this.api.create(`${A}/tasks`, task.title, json);
    this.diary.tasks.push(Object.assign(task, { id }));
    if (assigned) return;
    for (const change of [
      { progress: this.#sentence() },
      { status: this.dice.pick(['succeeded', 'cancelled']) },
    ]) {
      await this.api.insist('PATCH', `${A}/tasks/${id}`, { json: change });
      Object.assign(task.fields, change);
    }
  }

  /** A note full of lasting facts, which the next dream will want in MEMORY.md, and a file that came before. */
  async importNotes() {
    const date = iso(this.server.world.clock.now() - DAY).slice(0, 10);
    const facts = Array.from({ length: 6 }, () => `- Fact: ${this.#sentence()} ${this.#padding(250)}\n`);
    const texts = {
      [`memory/${date}-${this.#tag('i')}.md`]: facts.join(''),
      'imported/latest.md': this.#tag('i'),
    };
    const files = Object.entries(texts).map(([path, text]) => ({
      path,
      sha256: createHash('sha256').update(text).digest('hex'),
      content: Buffer.from(text).toString('base64'),
    }));
    const { body } = await this.api.insist('POST', `${A}/import/files`, { json: { files, source: 'old' } });
    for (const [index, { path }] of files.entries()) {
      const { status } = body.outcomes[index];
      if (['kept', 'refused'].includes(status))
        this.record.surprises.push(`The import of ${path}: ${status}`);
      else this.#wrote(path, texts[path]);
    }
  }

  oneOff() {
    // Further off than an outage is long, so that it is not in the past when it is sent again.
    const at = iso(this.server.world.clock.now() + DAY + this.dice.below(3000) * MINUTE);
    return this.#schedule({ kind: 'at', at }, 'reminder');
  }

  async rename() {
    const schedule = this.dice.pick(this.diary.schedules.filter(({ schedule }) => schedule.kind !== 'at'));
    const name = this.#tag('s');
    await this.api.insist('PATCH', `${A}/schedules/${schedule.id}`, { json: { name } });
    schedule.name = name;
  }

  /** Brings the watched page's text into the conversation, so that later epochs carry pointers in the place of replies. */
  async #answerReport() {
    const { body } = await this.api.insist('GET', '/v1/inbox?limit=50');
    const report = body.items.find(({ text }) => text.startsWith('Saw'));
    if (!report) return;
    const tag = this.#tag('m');
    const message = { tag, session: 'main', text: `[${tag}] ${this.#sentence()}`, replyTo: report.id };
    this.diary.messages.push(message);
    await this.#send(message);
  }

  async #send(message) {
    const { tag, text, session, replyTo } = message;
    const json = { text, session, replyTo, whenBusy: this.dice.pick(['steer', 'follow']) };
    const tries = this.dice.chance(0.3) ? 1 : MAX_TRIES;
    message.runId = (await this.api.create(`${A}/messages`, tag, json, tries))?.id;
  }

  #words(tag, via) {
    const { diary, dice } = this;
    const wish = dice.pick([
      'talk',
      'talk',
      'talk',
      'list.md',
      'list.md',
      'MEMORY.md',
      'track',
      'run',
      'run',
    ]);
    if (wish === 'talk') return this.#sentence();
    if (wish === 'track') {
      diary.tasks.push({ title: tag, acknowledged: false, fields: {} });
      return 'track this';
    }
    if (wish === 'run') {
      diary.commands.push({ tag, acknowledged: false });
      return 'run this';
    }
    diary.lines.push({ path: wish, tag, acknowledged: false });
    // A text near Telegram's limit would be taken for the first piece of a longer one.
    const longest = via ? 2000 : 4000;
    return `add ${wish} ${this.#padding(wish === 'MEMORY.md' ? longest : 20)}`;
  }

  async #watch(everyMs) {
    const watch = { tool: 'web_fetch', input: { url: this.pages.urlOf(this.diary) } };
    await this.#schedule({ kind: 'every', everyMs }, 'message', { watch, message: 'Watch my page' });
    this.pages.planChanges(this.diary, everyMs);
  }

  async #schedule(schedule, kind, more = {}) {
    const name = this.#tag('s');
    const json = { name, schedule, [kind]: `${kind === 'message' ? 'Report' : 'Reminder'} ${name}`, ...more };
    const { id, createdAt } = await this.api.create(`${A}/schedules`, name, json);
    this.diary.schedules.push({ ...json, id, createdAt: Date.parse(createdAt) });
  }

  async #put(path, body) {
    await this.api.insist('PUT', `${A}/files/${path}`, { body });
    this.#wrote(path, body);
  }

  #wrote(path, body) {
    this.diary.files[path] = [...(this.diary.files[path] ?? []), body];
  }

  #tag(kind) {
    return `${this.diary.mark}-${kind}${++this.#tags}`;
  }

  #sentence() {
    return `I keep ${this.dice.below(1e6)} ${this.dice.pick(NOUNS)} ${this.diary.mark}.`;
  }

  #padding(chars) {
    return Array.from({ length: chars / 6 }, () => this.dice.pick(NOUNS)).join(' ');
  }
}
