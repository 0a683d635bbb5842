/** A document's text is read up to this length. A program can read the rest. */
export const MAX_DOCUMENT_CHARS = 2_000_000;

/** Collects a document's text, up to the limit. */
export class Lines {
  readonly #lines: string[] = [];
  #chars = 0;

  get isFull(): boolean {
    return this.#chars > MAX_DOCUMENT_CHARS;
  }

  add(line: string): void {
    if (this.isFull) return;
    this.#lines.push(line);
    this.#chars += line.length + 1;
  }

  /** Starts a page, a sheet or a slide. */
  section(title: string): void {
    this.add(`${this.#lines.length > 0 ? '\n' : ''}## ${title}`);
  }

  toString(): string {
    return this.#lines.join('\n');
  }
}
