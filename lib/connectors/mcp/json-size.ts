const [QUOTE, BACKSLASH, COMMA, LINE_FEED, RETURN] = [0x22, 0x5c, 0x2c, 0x0a, 0x0d];
const isOpening = (byte: number) => byte === 0x5b || byte === 0x7b;
const isClosing = (byte: number) => byte === 0x5d || byte === 0x7d;

export interface JsonLimits {
  bytes: number;
  /** The time to parse and check JSON depends more on how many values it has than on its length. */
  values: number;
  depth: number;
}

/** Measures JSON without parsing it, a chunk at a time. The JSON may be in server-sent events. */
export class JsonSize {
  readonly #size: JsonLimits = { bytes: 0, values: 0, depth: 0 };
  #level = 0;
  #inString = false;
  #escaped = false;

  add(chunk: Uint8Array): this {
    const size = this.#size;
    size.bytes += chunk.length;
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      // No string holds a line end, so a quotation mark in an event's comment hides nothing after it.
      if (byte === LINE_FEED || byte === RETURN) [this.#inString, this.#escaped] = [false, false];
      else if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === COMMA) size.values++;
      else if (isClosing(byte)) this.#level = Math.max(0, this.#level - 1);
      else if (isOpening(byte)) {
        size.values++;
        size.depth = Math.max(size.depth, ++this.#level);
      }
    }
    return this;
  }

  /** The limit that has been passed, in words that can follow "is". */
  excessOver({ bytes, values, depth }: JsonLimits): string | undefined {
    if (this.#size.bytes > bytes) return `over ${bytes} bytes`;
    if (this.#size.values > values) return `over ${values} JSON values`;
    return this.#size.depth > depth ? `nested over ${depth} deep` : undefined;
  }
}
