import { Fault } from '../../lib/platform/fault.ts';
import { Fuse } from '../support/faults.ts';
import { count } from './record.ts';

const WRITES = new Set(['transact', 'put', 'delete']);

/** For each storage call of the kind. */
const CHANCES = {
  failedRead: 0.0002,
  failedWrite: 0.002,
  lostReceipt: 0.002,
  lostRing: 0.02,
  repeatedRing: 0.05,
  staleDueRow: 0.05,
};

/** What goes wrong between the product and its storage. */
export class Hazards {
  fuse = new Fuse();
  active = false;
  writes = 0;
  /** To be delivered again, later. */
  rings = [];
  timers = new Map();
  #dueRows = [];

  constructor(record, dice, scale) {
    this.strikes = (what) => {
      const struck = this.active && dice.chance(CHANCES[what] * scale);
      if (struck) count(record, what);
      return struck;
    };
    this.outage = () => new Fault(dice.pick(['unavailable', 'storage_full']), 'Storage failed.');
  }

  around = (name, call, args) => this.fuse.around(name, () => this.#pass(name, call, args));

  async #pass(name, call, [first]) {
    if (name === 'ring') {
      if (this.strikes('repeatedRing')) this.rings.push(first);
      return this.strikes('lostRing') ? undefined : call();
    }
    if (name === 'arm') this.timers.set(JSON.stringify(first), first);
    const isWrite = WRITES.has(name);
    if (this.strikes(isWrite ? 'failedWrite' : 'failedRead')) throw this.outage();
    if (name === 'due') return this.#withStaleRows(call);
    const result = await call();
    if (isWrite) this.writes++;
    if (isWrite && this.strikes('lostReceipt')) throw new Fault('unavailable', 'Storage did not answer.');
    return result;
  }

  async #withStaleRows(call) {
    const stale = this.#dueRows.filter(() => this.strikes('staleDueRow'));
    this.#dueRows = [];
    for await (const row of call()) this.#dueRows.push(row);
    return [...this.#dueRows, ...stale];
  }
}
