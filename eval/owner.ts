import { Client, type Input } from '../lib/client/index.ts';
import { HOUR } from '../lib/platform/clock.ts';
import { must, ZONE } from './scenario.ts';
import type { Server } from './server.ts';

const agent = 'main';
const WAIT_SECONDS = 20;

/** What a person does with their agent, and what they can see of it afterwards. It uses only the API. */
export class Owner {
  readonly #server: Server;
  readonly #client: Client;

  constructor(server: Server) {
    this.#server = server;
    this.#client = new Client(server);
  }

  /** Scenarios start after the first conversation, in which the agent would be busy getting acquainted. */
  async settleIn(): Promise<void> {
    await this.moveTo(ZONE);
    await this.write('IDENTITY.md', '# Identity\n\n- Name: Wren\n- Role: personal assistant\n');
    await this.#client.call('DELETE /v1/agents/{agent}/files/{path}', { agent, path: 'BOOTSTRAP.md' });
  }

  async moveTo(timezone: string): Promise<void> {
    await this.#client.call('PATCH /v1/me', { json: { timezone } });
  }

  /** Returns the stored reply. */
  async say(text: string, session = 'main'): Promise<string> {
    let run = await this.#client.send(agent, { text, session });
    for (let waits = 0; run.status === 'queued' || run.status === 'running'; waits++) {
      // A long wait before a retry is stored, and ends only if the clock moves.
      if (waits > 0) await this.#advance(WAIT_SECONDS * 1000);
      run = await this.#client.call('GET /v1/runs/{id}', { id: run.id, query: { wait: WAIT_SECONDS } });
    }
    must(run.status === 'succeeded', `The turn failed. ${run.error?.detail ?? run.error?.message}`);
    return run.reply ?? '';
  }

  /** An hour at a time, so that no one request waits for much work. */
  async wait(ms: number): Promise<void> {
    for (let left = ms; left > 0; left -= HOUR) await this.#advance(Math.min(left, HOUR));
  }

  async write(path: string, body: string): Promise<void> {
    await this.#client.call('PUT /v1/agents/{agent}/files/{path}', { agent, path, body });
  }

  /** The text of every file whose path matches. */
  async read(paths: RegExp): Promise<string> {
    const { items } = await this.#client.list('GET /v1/agents/{agent}/files', { agent });
    const files = items
      .filter(({ path }) => paths.test(path))
      .map(({ path }) => this.#client.download('GET /v1/agents/{agent}/files/{path}', { agent, path }));
    return (await Promise.all(files)).map(({ bytes }) => new TextDecoder().decode(bytes)).join('\n');
  }

  addSchedule(json: Input<'POST /v1/agents/{agent}/schedules'>['json']) {
    return this.#client.call('POST /v1/agents/{agent}/schedules', { agent, json });
  }

  async schedules() {
    return (await this.#client.list('GET /v1/agents/{agent}/schedules', { agent })).items;
  }

  /** Waits for the reading of HEARTBEAT.md. */
  heartbeat() {
    return this.#client.call('GET /v1/agents/{agent}/heartbeat', { agent, query: { wait: 50 } });
  }

  addTask(title: string) {
    return this.#client.call('POST /v1/agents/{agent}/tasks', { agent, json: { title } });
  }

  async tasks() {
    return (await this.#client.list('GET /v1/agents/{agent}/tasks', { agent })).items;
  }

  /** Oldest first. */
  async inbox() {
    const { items } = await this.#client.list('GET /v1/inbox', {});
    return items.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  async approvals() {
    return (await this.#client.list('GET /v1/approvals', {})).items;
  }

  settings() {
    return this.#client.call('GET /v1/me');
  }

  /** The typed client has only the routes of a real server. */
  async #advance(advanceMs: number): Promise<void> {
    const response = await fetch(`${this.#server.url}/dev/clock`, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.#server.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ advanceMs }),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`The clock did not move. ${answer}`);
  }
}
