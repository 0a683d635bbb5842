import { count } from './record.ts';

export const MAX_TRIES = 20;

/** Makes the requests of a user or a chat service, through outages and kills. */
export class Caller {
  constructor({ client, server, record, dice }) {
    Object.assign(this, { client, server, record, dice });
  }

  /** Under an idempotency key, and sometimes twice at once. */
  async create(path, key, json, tries = MAX_TRIES) {
    const send = () => this.insist('POST', path, { json, headers: { 'idempotency-key': key } }, { tries });
    const twice = this.dice.chance(0.15);
    if (twice) count(this.record, 'repeatedRequest');
    const made = (await Promise.all([send(), twice && send()])).flatMap((answer) => answer?.body ?? []);
    if (new Set(made.map(({ id }) => id)).size > 1) this.record.surprises.push(`${key} was made twice`);
    return made[0];
  }

  /** Tries again after an outage. Undefined if the caller gives up. */
  async insist(method, path, options, { tries = MAX_TRIES, also = 200 } = {}) {
    for (let tried = 0; tried < tries; tried++) {
      const answer = await this.server.run(() => this.client.request(method, path, options));
      if ([503, 507].includes(answer.status)) continue;
      if (answer.status >= 300 && answer.status !== also)
        this.record.surprises.push(`${method} ${path}: ${answer.text}`);
      else if (method !== 'GET') count(this.record, 'acknowledged');
      return answer;
    }
    if (tries === MAX_TRIES) throw new Error(`${method} ${path} never got through.`);
    return undefined;
  }
}
