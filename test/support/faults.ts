import { Fault } from '../../lib/platform/fault.ts';

const WRITES = new Set(['transact', 'put', 'delete', 'purge', 'purgeVersion', 'ring', 'arm', 'disarm']);
const STREAMS = new Set(['due', 'watch', 'list', 'versions', 'versionedKeys']);

/** Sends every storage call through `around(name, call, args)`. */
export function intercepted(platform, around) {
  const wrap = (port) =>
    new Proxy(port, {
      get: (target, name) =>
        STREAMS.has(name)
          ? async function* (...args) {
              yield* await around(name, () => target[name](...args), args);
            }
          : async (...args) => around(name, () => target[name](...args), args),
    });
  return {
    ...platform,
    table: wrap(platform.table),
    timers: wrap(platform.timers),
    queue: wrap(platform.queue),
    blobs: (root) => wrap(platform.blobs(root)),
  };
}

/** A process that dies straight after a given write: the write lands, and nothing after it does. */
export class Fuse {
  writes = 0;
  blown = false;
  #announce;
  #isLast;
  #limit = Number.POSITIVE_INFINITY;

  blowAfter(writes) {
    this.writes = 0;
    this.#limit = writes;
    this.blowing = new Promise((resolve) => {
      this.#announce = resolve;
    });
  }

  /** Dies after the first write for which `isLast(name, args)` holds. */
  blowWhen(isLast) {
    this.blowAfter(Number.POSITIVE_INFINITY);
    this.#isLast = isLast;
  }

  mend() {
    this.blown = false;
    this.#isLast = undefined;
    this.#limit = Number.POSITIVE_INFINITY;
  }

  around = async (name, call, args) => {
    if (this.blown) throw new Fault('unavailable', 'The process is dead.');
    const result = await call();
    if (WRITES.has(name) && (++this.writes === this.#limit || this.#isLast?.(name, args))) {
      this.blown = true;
      this.#announce();
    }
    if (this.blown) throw new Fault('unavailable', 'The process is dead.');
    return result;
  };
}

export async function deliveringTwice(name, call) {
  if (name === 'ring') await call();
  return call();
}

/** The due index goes on showing every row that it has ever shown. */
export function withStaleDueIndex() {
  const shown = [];
  return async (name, call) => {
    if (name !== 'due') return call();
    for await (const row of call()) shown.push(row);
    return [...shown];
  };
}
