import type { Client } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { connect } from './client.ts';
import { print, when } from './print.ts';

const MAX_PENDING = 1000;

/** `wakeful inbox` and `wakeful approvals`: what the agents have for the owner. */
export class InboxCommands {
  readonly #client: Client;
  readonly #options: { json: boolean };

  constructor(environment: Environment, options: { json: boolean }) {
    this.#client = connect(environment);
    this.#options = options;
  }

  async inbox(limit: number): Promise<void> {
    const page = await this.#client.list('GET /v1/inbox', {}, limit);
    const items = page.items
      .toReversed()
      .map(({ agent, text, createdAt }) => `${when(createdAt)}  ${agent}\n${text}`);
    print(this.#options, page, [items.join('\n\n') || 'The inbox is empty.']);
  }

  async approvals(): Promise<void> {
    const page = await this.#client.list('GET /v1/approvals', { query: { status: 'pending' } }, MAX_PENDING);
    const items = page.items.map(({ id, agent, tool, input, reason, diff }) =>
      [`${id}  ${agent}`, `${tool} ${JSON.stringify(input)}`, diff, reason].filter(Boolean).join('\n'),
    );
    print(this.#options, page, [items.join('\n\n') || 'Nothing is waiting for you.']);
  }

  async decide(id: string, decision: 'approve' | 'deny'): Promise<void> {
    const approval = await this.#client.call('POST /v1/approvals/{id}', { id, json: { decision } });
    print(this.#options, approval, [`The call to ${approval.tool} is ${approval.status}.`]);
  }
}
