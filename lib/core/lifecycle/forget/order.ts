import { derivedId } from '../../../platform/ids.ts';
import { sessionSource } from '../../../text/note-lines.ts';
import { DREAMS, HANDOFF } from '../../workspace/memory-files.ts';
import { standardName } from '../../workspace/prompt-files.ts';
import type { Search } from './scrub.ts';
import type { Prints, Target } from './tombstones.ts';

/** What is to be forgotten, and how that is looked for in each kind of place. */
export class Order {
  readonly phrase: string | undefined;
  readonly path: string | undefined;
  readonly session: string | undefined;
  /** When a session is forgotten, its last position at the time that the order was given. */
  readonly through: number;
  readonly #common: Pick<Search, 'phrase' | 'near' | 'only'>;
  readonly #inFiles: ReadonlySet<string>;
  readonly #inReplies: ReadonlySet<string>;
  readonly #written: Map<string, ReadonlySet<string>> | undefined;

  constructor(
    target: Target,
    {
      through,
      prints,
      only,
      near = false,
    }: { through: number; prints: Prints; only?: string[]; near?: boolean },
  ) {
    this.phrase = 'text' in target ? target.text : undefined;
    this.path = 'path' in target ? target.path : undefined;
    this.session = 'session' in target ? target.session : undefined;
    this.through = through;
    this.#common = { phrase: this.phrase, near: near || only !== undefined, only: only && new Set(only) };
    this.#inFiles = new Set(prints.files);
    this.#inReplies = new Set(prints.replies);
    this.#written = prints.written && new Map(prints.written.map(([path, all]) => [path, new Set(all)]));
  }

  /**
   * The same sentence in another file may be the owner's own, so it is only a near match. It is erased from
   * a memory file if it cites what is forgotten, or if the forgotten session wrote it there.
   */
  inFile(path: string): Search {
    return isMemoryFile(path) ? this.inMemory(placeOf('file', path), path) : this.inPlace('file', path);
  }

  /** The search for lines of memory, in a file or in the record of a dream. */
  inMemory(place: string, path: string): Search {
    return {
      ...this.#common,
      place,
      source: this.session === undefined ? this.path : sessionSource(this.session),
      // An order that release 0.1.0 began does not say where its lines were written.
      copies: this.#written ? this.#written.get(path) : this.#inFiles,
      copiesFrom: this.#written,
      lookalikes: this.#inFiles,
    };
  }

  /** The search for the owner's own words, in which only the phrase is looked for. */
  inPlace(kind: string, where: string): Search {
    return { ...this.#common, place: placeOf(kind, where) };
  }

  /** The search for what the agent said, which may quote what is forgotten. */
  inReply(kind: string, where: string): Search {
    return { ...this.inPlace(kind, where), copies: this.#inReplies };
  }

  /** The search for work that the owner relies on. A sentence that it shares with what is forgotten is a near match. */
  inWork(kind: string, where: string): Search {
    return { ...this.inPlace(kind, where), lookalikes: this.#inReplies };
  }

  /** The search for a copy that no preview lists. */
  inLog(): Search {
    return { ...this.#common, place: undefined, copies: this.#inReplies };
  }

  /** The match that stands for a whole file, session or record, and whether that is to be erased. */
  whole(kind: string, where: string): { id: string; goes: boolean } {
    const [id, { only }] = [derivedId(kind, where).slice(0, 24), this.#common];
    return { id, goes: !only || only.has(id) || only.has(everyWhole(kind)) };
  }
}

/** In an order's `only`, this chooses everything of a kind that would go whole with the target. */
export const everyWhole = (kind: string) => `every:${kind}`;

export const placeOf = (kind: string, where: string) => `${kind}:${where}`;

/** The files that hold what the agent remembers, as against the user's documents. */
export function isMemoryFile(path: string): boolean {
  return standardName(path) !== undefined || [HANDOFF, DREAMS].includes(path) || /^\.?memory\//.test(path);
}
