import { isUtf8 } from 'node:buffer';

/** Bytes are binary if over this share of them decode to control characters. Compressed data has about a tenth. */
const CONTROL_SHARE = 0.01;

/** Bytes are also binary if over this share of them are invalid in their encoding. */
const INVALID_SHARE = 0.3;

/** A text may hold this many odd characters, however short it is. */
const STRAY_CHARS = 2;

/**
 * A run of NULs counts once, since a crash can pad a text file with them. An escape colours a log, and does
 * not count.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for.
const CONTROLS = /\0+|[\x01-\x08\x0e-\x1a\x1c-\x1f]/g;

const TEXT_TYPE = /^$|^text\/|json|xml|javascript|yaml|octet-stream/;

/** Formats with a signature that are text all the same. */
const TEXT_FORMAT = /^text\/|\/(xml|rtf|postscript|eps)$/;

export interface Body {
  bytes: Uint8Array;
  /** The Content-Type header, in lower case. */
  type: string;
  whole: boolean;
}

/**
 * Returns a body's text, or its format if it is not text. Servers mislabel files, so a text type is believed
 * only if the bytes agree.
 */
export async function decode({
  bytes: given,
  type,
  whole,
}: Body): Promise<{ text: string } | { format: string }> {
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  const decoder = decoderOf(bytes, type, whole);
  // Some versions of Node read windows-1252 as Latin-1 unless they are streaming.
  const text = decoder.decode(bytes, { stream: true });

  const format = await formatBySignature(bytes);
  if (format) return { format: `a .${format} file` };
  const essence = type.replace(/;.*/s, '').trim();
  if (!TEXT_TYPE.test(essence)) return { format: essence.slice(0, 100) };
  return isBinary(text, decoder.encoding)
    ? { format: `binary data of an unknown format, or text that is not in ${decoder.encoding}` }
    : { text: text.replaceAll('\0', '') };
}

/** The extension of the binary format whose signature the bytes start with. */
async function formatBySignature(bytes: Buffer): Promise<string | undefined> {
  // A UTF-16 byte-order mark is also the start of an MPEG frame.
  if (markedEncodingOf(bytes)?.startsWith('utf-16')) return undefined;
  // Prose can start with a signature, such as "BM" or "MZ", but it has no control bytes.
  if (!bytes.some((byte) => byte < 9 || (byte > 13 && byte < 27))) return undefined;
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return found && !TEXT_FORMAT.test(found.mime) ? found.ext : undefined;
}

function isBinary(text: string, encoding: string): boolean {
  const isOver = (pattern: RegExp, share: number) => {
    const count = text.match(pattern)?.length ?? 0;
    return count > Math.max(STRAY_CHARS, text.length * share);
  };
  return (
    /^\0+$/.test(text) ||
    isOver(CONTROLS, CONTROL_SHARE) ||
    // Nearly any pair of bytes is a character in UTF-16, so few invalid ones are enough.
    isOver(/\uFFFD/g, encoding.startsWith('utf-16') ? CONTROL_SHARE : INVALID_SHARE)
  );
}

function markedEncodingOf(bytes: Buffer): string | undefined {
  const mark = bytes.toString('latin1', 0, 2);
  return { '\xef\xbb': 'utf-8', '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' }[mark];
}

/** Chooses the encoding as a browser does: by a byte-order mark, then the header, then the page's own declaration. */
function decoderOf(bytes: Buffer, type: string, whole: boolean) {
  const start = bytes.toString('latin1', 0, 4096);
  const declared = /<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)|<\?xml[^>]{0,100}encoding=["']([\w-]+)/i
    .exec(start)
    ?.slice(1)
    .find(Boolean);
  const labels = [
    markedEncodingOf(bytes),
    /charset\s*=\s*["']?([\w-]+)/.exec(type)?.[1],
    // A page that could be read this far as ASCII is not UTF-16, whatever it says.
    declared?.replace(/^utf-16.*/i, 'utf-8'),
    /^([\t-~]\0){8}/.test(start) ? 'utf-16le' : undefined,
    !whole || isUtf8(bytes) ? 'utf-8' : 'windows-1252',
  ];
  return labels.map(decoderFor).find(Boolean) ?? new TextDecoder();
}

function decoderFor(label: string | undefined) {
  try {
    return label ? new TextDecoder(label) : undefined;
  } catch {
    return undefined;
  }
}
