import { Refused } from '../../../cli/client.ts';
import { decodeText, isNeverText } from '../../../text/text.ts';

/** Turns bytes into text, or into undefined if they are not valid in its encoding. */
export type Decoder = (bytes: Uint8Array) => string | undefined;

const ADVICE = 'Import again with --encoding, such as gbk, big5, shift_jis or windows-1252.';
export const NOT_UNICODE = `It is not UTF-8, so the agent cannot read all of it and will not change it. ${ADVICE}`;
export const NAME_NOT_UNICODE = `Its name is not Unicode, and was read as MS-DOS wrote names. If it is garbled, delete the file here. ${ADVICE}`;

export function decoderFor(label: string): Decoder {
  try {
    new TextDecoder(label);
  } catch {
    throw new Refused(
      `--encoding: "${label}" is not known. Try gbk, big5, shift_jis, euc-kr or windows-1252.`,
    );
  }
  return (bytes) => {
    const decoder = new TextDecoder(label, { fatal: true });
    try {
      // In a single call, Node 20 reads windows-1252 as ISO 8859-1, and so loses the euro sign and curly quotes.
      return decoder.decode(bytes, { stream: true }) + decoder.decode();
    } catch {
      return undefined;
    }
  };
}

/** A note or a table that looks binary is most likely UTF-16 with no byte-order mark. */
export function isForeignText(path: string, body: Buffer): boolean {
  if (isNeverText(path)) return false;
  const decoded = decodeText(body);
  return decoded ? decoded.damaged : /\.(md|markdown|txt|csv|tsv)$/i.test(path);
}

/** The file in UTF-8, or undefined if it is not text in the decoder's encoding. */
export function converted(body: Buffer, decode: Decoder): Buffer | undefined {
  const text = decode(body);
  return text === undefined || text.includes('\0') ? undefined : Buffer.from(text);
}
