import { SECOND } from '../../platform/clock.ts';
import { Fault, isFault } from '../../platform/fault.ts';
import { inThread, type ThreadTask } from '../../platform/threads.ts';
import { bufferOf, slice, withLineFeeds } from '../../text/text.ts';
import { Lines, MAX_DOCUMENT_CHARS } from './lines.ts';
import { containerOf } from './media-type.ts';
import { readPdf } from './pdf-text.ts';

const CUT_SHORT = `[The document is longer than ${MAX_DOCUMENT_CHARS} characters, and the rest is left out.]`;

/** `problem` completes the sentence "It cannot be read: …". */
export type DocumentText = { text: string } | { problem: string };

export const isDocument = (body: Buffer) => containerOf(body) !== undefined;

/** Whether a file is called what a document is, for a caller that has not read it. */
export const hasDocumentName = (path: string) => /\.(pdf|(doc|xls|ppt)[xm])$/i.test(path);

export const documentReading: ThreadTask<Uint8Array, string> = {
  name: 'document-reading',
  activity: 'reading it',
  deadlineMs: 20 * SECOND,
  async run(bytes) {
    const [body, lines] = [bufferOf(bytes), new Lines()];
    const container = containerOf(body);
    if (container === 'compound') throw new Fault('unsupported_media_type', whyNotCompound(body));
    if (container === 'pdf') await readPdf(body, lines);
    else await (await import('./office.ts')).readOffice(body, lines);

    const text = withLineFeeds(slice(String(lines), 0, MAX_DOCUMENT_CHARS))
      .replaceAll('\0', '')
      .toWellFormed();
    return lines.isFull ? `${text}\n${CUT_SHORT}` : text;
  },
};

/** Reads a PDF, or a Word, Excel or PowerPoint file, in a worker thread. No problem quotes the file. */
export async function documentText(
  user: { id: string },
  body: Buffer,
  signal?: AbortSignal,
): Promise<DocumentText> {
  try {
    return { text: await inThread(user, documentReading, body, { signal }) };
  } catch (error) {
    if (isFault(error, 'invalid_request', 'too_large', 'unsupported_media_type'))
      return { problem: error.message };
    if (signal?.aborted) return { problem: 'reading it was interrupted.' };
    throw error;
  }
}

/** Office keeps both its formats from before 2007 and its encrypted files in a compound file. */
function whyNotCompound(body: Buffer): string {
  return body.includes(Buffer.from('EncryptedPackage', 'utf16le'))
    ? 'it is encrypted with a password. Save a copy without one.'
    : 'it is in an old Office format, such as .doc or .xls. Save it as .docx, .xlsx or .pptx.';
}
