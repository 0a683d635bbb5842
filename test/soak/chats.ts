import { SERVICES, startService } from '../channels/services.ts';
import { clientOf } from '../support/client.ts';
import { Caller, MAX_TRIES } from './caller.ts';
import { count } from './record.ts';

/** Above the numbers that the stand-ins keep for their owner and their stranger. */
const FIRST_ADDRESS = 1000;
const TROUBLE_CHANCE = 0.06;

/**
 * How a service answers the next attempts to one chat. The spells are taken in turn, and the first outlasts the retries.
 * The product waits out a message's first two 503s in real time, so the long spells begin with rate limits.
 */
const SPELLS = [
  ['rateLimit', 'rateLimit', ...Array(5).fill('serviceDown')],
  ['cutConnection'],
  ['rateLimit'],
  ['rateLimit', 'rateLimit', 'serviceDown', 'serviceDown'],
  ['serviceDown'],
  ['rateLimit', 'rateLimit', 'serviceDown'],
];

export const startServices = () => Promise.all(Object.keys(SERVICES).map(startService));

/** The chat services. They deliver what users say, and write in each diary what the product sends to that chat. */
export class Chats {
  #services = new Map();
  /** By address: the rest of the spell that is under way. */
  #spells = new Map();
  #repeats = [];

  constructor({ services, server, record, dice, scale }) {
    Object.assign(this, { server, record, dice, scale });
    const { world } = server;
    const { request } = clientOf(world.fetch);
    for (const service of services) {
      // A service signs each try anew.
      const client = {
        request: (method, path, payload) => request(method, path, service.signed(payload, world.clock.now())),
      };
      this.#services.set(service.name, { service, caller: new Caller({ client, server, record, dice }) });
      service.api.troubleFor = (message) => this.#take(service, service.envelopeOf(message));
    }
  }

  /** A code may expire while the server is down, and the user then asks for another. */
  async pair(diary, api) {
    for (let tried = 0; tried < MAX_TRIES; tried++) {
      const { body } = await api.insist('POST', `/v1/channels/${diary.channel}/pairings`, { json: {} });
      await this.#deliveryOf(diary, body.text)();
      if (this.server.world.clock.now() < Date.parse(body.expiresAt)) return;
    }
    throw new Error(`${diary.mark} could not pair.`);
  }

  /** Delivers a message until it is acknowledged. Some come twice at once, and some come again later. */
  async say(diary, text) {
    const deliver = this.#deliveryOf(diary, text);
    const twice = this.dice.chance(0.25);
    if (twice) count(this.record, 'repeatedDelivery');
    await Promise.all([deliver(), twice && deliver()]);
    count(this.record, diary.channel);
    if (this.dice.chance(0.25)) this.#repeats.push(deliver);
  }

  async repeatDeliveries() {
    for (const deliver of this.#repeats.splice(0)) {
      count(this.record, 'repeatedDelivery');
      await deliver();
    }
  }

  #deliveryOf({ channel, index }, text) {
    const { service, caller } = this.#services.get(channel);
    const payload = service.said(text, { from: FIRST_ADDRESS + index });
    return () => caller.insist('POST', `/channels/${channel}/webhook`, payload);
  }

  /** Notes an attempt to send, and returns its trouble as the stand-in takes that. */
  #take(service, { to, text = '' }) {
    const { record, server } = this;
    const diary = record.diaries[to - FIRST_ADDRESS];
    if (diary?.channel !== service.name)
      return void record.surprises.push(`${service.name} got a message for ${to}, who has not paired it`);
    const trouble = this.#nextTrouble(to);
    if (trouble) count(record, trouble);
    const arrived = !trouble || trouble === 'cutConnection';
    diary.chat.push({ text, at: server.world.clock.now(), arrived, trouble });
    return { rateLimit: service.rateLimit(30), serviceDown: { status: 503 }, cutConnection: 'drop' }[trouble];
  }

  #nextTrouble(address) {
    const { record, dice, server } = this;
    const isCalm = !this.#spells.get(address)?.length;
    if (isCalm && server.hazards.active && dice.chance(TROUBLE_CHANCE * this.scale)) {
      this.#spells.set(address, [...SPELLS[(record.counts.spell ?? 0) % SPELLS.length]]);
      count(record, 'spell');
    }
    return this.#spells.get(address)?.shift();
  }
}
