import { setImmediate } from 'node:timers/promises';
import { HOUR, MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { isOutage } from '../../lib/platform/fault.ts';
import { count } from './record.ts';

const WRITES_BETWEEN_KILLS = 600;
/** Taken in turn. */
const DOWN_MS = [0, SECOND, 0, 9 * HOUR, 0, MINUTE, 0, 20 * MINUTE, 0, 0, 3 * HOUR];

/** Work that has written nothing for this long, in real time, is waiting for the simulated clock. */
const STALL_MS = 1500;
const STALL_STEP_MS = 12 * MINUTE;

/** Keeps the product running: moves its clock, sweeps, and starts it again when it is killed. */
export class Server {
  mortal = true;
  #underWay = new Set();
  #restarting;
  #wake = () => {};

  constructor(world, hazards, record, dice, scale) {
    Object.assign(this, { world, hazards, record, dice, scale });
  }

  /** Sets the next kill. */
  doom() {
    const writes = 1 + this.dice.below((2 * WRITES_BETWEEN_KILLS) / this.scale);
    this.hazards.fuse.blowAfter(this.mortal ? writes : Number.POSITIVE_INFINITY);
    this.hazards.fuse.blowing.then(() => this.#wake());
  }

  /** Does the work in a process that is alive when it starts. */
  async run(work) {
    while (this.hazards.fuse.blown || this.#restarting) await this.#revive();
    const promise = work();
    this.#underWay.add(promise);
    return promise.finally(() => this.#underWay.delete(promise));
  }

  /** Does all that falls due before the instant, each thing at its time, and stops at the instant. */
  async liveUntil(instant) {
    const { clock } = this.world;
    await this.settle();
    for (let due = await this.#nextDue(); due < instant; due = await this.#nextDue()) {
      clock.moveTo(due);
      await this.sweep();
      await this.settle();
    }
    clock.moveTo(instant);
  }

  /** Each timer comes twice, beside the sweep and the rings that are repeated. */
  async sweep() {
    const { world, hazards } = this;
    const timers = [...hazards.timers.values()].filter(({ at }) => at <= world.clock.now());
    for (const timer of timers) {
      hazards.timers.delete(JSON.stringify(timer));
      count(this.record, 'repeatedTimer');
    }
    const results = await this.run(() =>
      Promise.allSettled([
        world.app.sweep(),
        ...[...timers, ...timers].map(world.deliverTimer),
        ...hazards.rings.splice(0).map((ring) => world.platform.queue.ring(ring)),
      ]),
    );
    const errors = results.flatMap(({ reason }) => reason?.errors ?? reason ?? []);
    for (const error of errors) if (!isOutage(error)) throw error;
  }

  async settle() {
    const { world, hazards } = this;
    for (let state; state !== 'idle' || hazards.fuse.blown; ) {
      await this.run(async () => {});
      const { writes } = hazards;
      state = await new Promise((resolve) => {
        const timer = setTimeout(resolve, STALL_MS, 'slow');
        const end = (how) => {
          clearTimeout(timer);
          resolve(how);
        };
        this.#wake = () => end('killed');
        world.idle().then(() => end('idle'));
      });
      if (state === 'slow' && hazards.writes === writes) {
        count(this.record, 'stall');
        this.#skip(STALL_STEP_MS);
      }
    }
  }

  #nextDue() {
    return this.run(() => this.world.nextDue());
  }

  #skip(ms) {
    const from = this.world.clock.now();
    this.record.outages.push({ from, to: from + ms });
    this.world.clock.moveTo(from + ms);
  }

  #revive() {
    this.#restarting ??= this.#restart().finally(() => {
      this.#restarting = undefined;
    });
    return this.#restarting;
  }

  async #restart() {
    const { world, hazards } = this;
    const { active } = hazards;
    count(this.record, 'kill');
    // Nothing of the dead process may find the fuse mended.
    await Promise.allSettled(this.#underWay);
    await setImmediate();
    hazards.active = false;
    await world.restart({
      beforeStart: () => {
        hazards.fuse.mend();
        this.#skip(DOWN_MS[this.record.counts.kill % DOWN_MS.length]);
      },
    });
    hazards.active = active;
    this.doom();
  }
}
