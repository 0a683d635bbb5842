import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { Fault } from '../../platform/fault.ts';
import { encodingOf } from '../../text/text.ts';
import { assertUnpackable } from './unpack-limit.ts';

const MAX_ENTRIES = 10_000;
const MAX_DEPTH = 200;

export type Attributes = Record<string, string | undefined>;

/** Receives a part's XML. Elements come without their prefixes, which each program chooses for itself. */
export interface XmlReader {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
  /** Once this is true, the rest of the part is not unpacked. */
  isFull?(): boolean;
}

export interface Relation {
  /** The last word of the relation's type, such as `slide` or `hyperlink`. */
  kind: string;
  /** A part's name, or the address of something outside the file. */
  target: string;
}

/** The attribute that has this name under any prefix. */
export function prefixed(attributes: Attributes, name: string): string | undefined {
  return Object.entries(attributes).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

const localName = (name: string) => name.slice(name.indexOf(':') + 1);

/** A Word, Excel or PowerPoint file: a zip of XML parts that name each other. No part is ever in memory whole. */
export class OfficeFile {
  readonly #zip: ZipFile;
  readonly #entries: Map<string, Entry>;
  /** Many relations can name one part, so what is unpacked is counted as well as what is declared. */
  #unpacked = 0;

  private constructor(zip: ZipFile, entries: Map<string, Entry>) {
    this.#zip = zip;
    this.#entries = entries;
  }

  static async open(body: Buffer): Promise<OfficeFile> {
    const zip = await fromBufferPromise(body);
    if (zip.entryCount > MAX_ENTRIES)
      throw new Fault('too_large', `it holds ${zip.entryCount} files, and the limit is ${MAX_ENTRIES}.`);
    const entries = new Map<string, Entry>();
    let declared = 0;
    for await (const entry of zip.eachEntry()) {
      if (entry.isEncrypted())
        throw new Fault('invalid_request', 'it is a zip that is encrypted with a password.');
      // yauzl fails an entry that unpacks to more than it declares.
      declared += entry.uncompressedSize;
      entries.set(entry.fileName.toLowerCase(), entry);
    }
    assertUnpackable(declared);
    return new OfficeFile(zip, entries);
  }

  /** What a part refers to, by id. The empty name stands for the file as a whole. */
  async relationsOf(part: string): Promise<Map<string, Relation>> {
    const { dir, base } = posix.parse(part);
    const [list, relations] = [posix.join(dir, '_rels', `${base}.rels`), new Map<string, Relation>()];
    if (!this.#entries.has(list.toLowerCase())) return relations;
    await this.read(list, {
      open(name, { Id = '', Type = '', Target = '', TargetMode }) {
        if (name !== 'Relationship') return;
        const target = TargetMode === 'External' ? Target : posix.resolve('/', dir, Target).slice(1);
        relations.set(Id, { kind: posix.basename(Type), target });
      },
    });
    return relations;
  }

  async read(part: string, reader: XmlReader): Promise<void> {
    const entry = this.#entries.get(part.toLowerCase());
    if (!entry) throw new Error('A part is missing.');
    const parser = parserFor(reader);
    let [decoder, checksum]: [InstanceType<typeof TextDecoder> | undefined, number] = [undefined, 0];
    const chunks: AsyncIterable<Buffer> = await this.#zip.openReadStreamPromise(entry);
    for await (const chunk of chunks) {
      this.#unpacked += chunk.length;
      assertUnpackable(this.#unpacked);
      checksum = crc32(chunk, checksum);
      decoder ??= new TextDecoder(encodingOf(chunk));
      parser.write(decoder.decode(chunk, { stream: true }));
      if (reader.isFull?.()) return;
    }
    if (checksum !== entry.crc32) throw new Error('A part does not match its checksum.');
    parser.end();
  }
}

/** htmlparser2 reads no DTD, so a part can neither define entities nor name a file to load. */
function parserFor(reader: XmlReader): Parser {
  let depth = 0;
  return new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH) throw new Error('The elements are nested too deeply.');
        reader.open?.(localName(name), attributes);
      },
      ontext: (text) => reader.text?.(text),
      onclosetag(name) {
        depth--;
        reader.close?.(localName(name));
      },
    },
    { xmlMode: true },
  );
}
