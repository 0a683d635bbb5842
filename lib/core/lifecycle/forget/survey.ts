import { formatOf } from '../../../text/pieces.ts';
import { HANDOFF } from '../../workspace/memory-files.ts';
import { MAX_MATCHES, type Match, type Place, type Removed, type Unreached } from './matches.ts';
import type { Found } from './scrub.ts';

/** What an order would erase, what it could erase if that were chosen, and what it cannot reach. */
export class Survey {
  readonly matches = new Map<string, Match>();
  readonly nearMatches = new Map<string, Match>();
  /** The files of which some version must change. */
  readonly paths = new Set<string>();
  messages = 0;
  /** False once a limit has cut the lists short. */
  complete = true;
  readonly #touched = new Map<string, Place>();
  readonly #unreached = new Map<string, Unreached>();
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get unreached(): Unreached[] {
    return [...this.#unreached.values()];
  }

  isOutOfTime(): boolean {
    if (this.#signal?.aborted) this.complete = false;
    return this.#signal?.aborted ?? false;
  }

  add(place: Place, found: Iterable<Pick<Found, 'id' | 'text' | 'goes'>>): void {
    for (const { id, text, goes } of found) {
      if (this.matches.has(id) || (!goes && this.nearMatches.has(id))) continue;
      const list = goes ? this.matches : this.nearMatches;
      if (list.size < MAX_MATCHES) list.set(id, { id, ...place, text });
      else this.complete = false;
      if (!goes) continue;
      this.nearMatches.delete(id);
      const key = `${place.kind}:${place.where}`;
      if (!this.#touched.get(key)?.whole) this.#touched.set(key, { ...this.#touched.get(key), ...place });
    }
  }

  miss(unreached: Unreached): void {
    this.#unreached.set(`${unreached.reason}:${unreached.where}`, unreached);
  }

  /** The result that carrying out the order would have. */
  result(): Removed {
    const touched = [...this.#touched.values()];
    const files = touched.filter(({ kind, where }) => kind === 'file' && where !== HANDOFF).length;
    return withMisses(
      { files, messages: this.messages, skipped: [], touched, unreached: [] },
      this.unreached,
    );
  }
}

export function withMisses(removed: Removed, misses: Unreached[]): Removed {
  const isLeft = ({ reason, where }: Unreached) =>
    reason === 'not_unicode' ||
    reason === 'unreadable' ||
    reason === 'document' ||
    (reason === 'not_text' && formatOf(where) !== 'data');
  const fresh = misses.filter(
    ({ reason, where }) => reason !== 'unreadable' || !removed.skipped.includes(where),
  );
  const left = new Set(fresh.filter(isLeft).map(({ where }) => where));
  const touched = removed.touched.filter(({ kind, where }) => kind !== 'file' || !left.has(where));
  return {
    ...removed,
    files: removed.files - (removed.touched.length - touched.length),
    touched,
    skipped: [...removed.skipped, ...left],
    unreached: [...removed.unreached, ...fresh],
  };
}
