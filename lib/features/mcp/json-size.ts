const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const isOpening = (byte: number) => byte === 0x5b || byte === 0x7b;
const isClosing = (byte: number) => byte === 0x5d || byte === 0x7d;

/** The outer levels are a message, its result, and that result's parts or fields. */
const OUTER_LEVELS = 3;

export interface JsonLimits {
  bytes: number;
  /** The time to parse JSON depends more on how many values it has than on its length. */
  values: number;
  /** The limit on values in the outer levels, each of which the SDK checks several times. */
  parts?: number;
  depth: number;
}

/** Measures JSON without parsing it, a chunk at a time. */
export class JsonSize {
  readonly #size = { bytes: 0, values: 0, parts: 0, depth: 0 };
  #level = 0;
  #inString = false;
  #escaped = false;

  add(json: Uint8Array | string): this {
    const bytes = typeof json === 'string' ? Buffer.from(json) : json;
    const size = this.#size;
    size.bytes += bytes.length;
    for (let index = 0; index < bytes.length; index++) {
      const byte = bytes[index] ?? 0;
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (isClosing(byte)) this.#level--;
      else if (byte === COMMA || isOpening(byte)) {
        if (byte !== COMMA) size.depth = Math.max(size.depth, ++this.#level);
        if (this.#level <= OUTER_LEVELS) size.parts++;
        size.values++;
      }
    }
    return this;
  }

  /** The limit that has been passed, in words that can follow "is". */
  excessOver({ bytes, values, parts = values, depth }: JsonLimits): string | undefined {
    if (this.#size.bytes > bytes) return `over ${bytes} bytes`;
    if (this.#size.values > values) return `over ${values} JSON values`;
    if (this.#size.parts > parts) return `in over ${parts} parts`;
    return this.#size.depth > depth ? `nested over ${depth} deep` : undefined;
  }
}
