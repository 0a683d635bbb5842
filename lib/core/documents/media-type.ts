import { decodeText } from '../../text/text.ts';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const SAMPLE_BYTES = 64 * 1024;

/** Formats whose first bytes say only that they are text, a zip or an old Office container. */
const BY_EXTENSION = {
  text: new Map([
    ['csv', 'text/csv'],
    ['tsv', 'text/tab-separated-values'],
    ['md', 'text/markdown'],
    ['html', 'text/html'],
    ['htm', 'text/html'],
    ['ics', 'text/calendar'],
    ['json', 'application/json'],
    ['xml', 'application/xml'],
    ['svg', 'image/svg+xml'],
  ]),
  container: new Map([
    ['docx', `${OFFICE}.wordprocessingml.document`],
    ['xlsx', `${OFFICE}.spreadsheetml.sheet`],
    ['pptx', `${OFFICE}.presentationml.presentation`],
    ['doc', 'application/msword'],
    ['xls', 'application/vnd.ms-excel'],
    ['ppt', 'application/vnd.ms-powerpoint'],
    ['odt', 'application/vnd.oasis.opendocument.text'],
    ['ods', 'application/vnd.oasis.opendocument.spreadsheet'],
    ['epub', 'application/epub+zip'],
  ]),
};

/** The pictures that can be scaled and shown to the model. */
export const PICTURE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp', 'image/avif'];
export const PDF = 'application/pdf';

export interface Format {
  type: string;
  /** Letters and digits only, so that it is safe in a path. */
  extension: string;
}

/** What a file's first bytes show it to be, among the formats that documents come in. */
export function containerOf(body: Buffer): 'pdf' | 'zip' | 'compound' | undefined {
  const start = body.toString('latin1', 0, 1024);
  if (start.startsWith('PK\x03\x04')) return 'zip';
  if (start.startsWith('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1')) return 'compound';
  if (/^(\xef\xbb\xbf)?\s*%PDF-/.test(start)) return 'pdf';
  // Readers allow other bytes before a PDF's header. A note that only mentions the header does not end as a PDF does.
  return start.includes('%PDF-') && /%%EOF\s*$/.test(body.subarray(-32).toString('latin1'))
    ? 'pdf'
    : undefined;
}

/** Tells a file's format by its bytes. The name decides only between formats that start alike. */
export async function formatOf(body: Buffer, name = ''): Promise<Format> {
  const named = /\.([a-z0-9]{1,8})$/i.exec(name)?.[1]?.toLowerCase();
  const container = containerOf(body);
  if (container === 'pdf') return { type: PDF, extension: 'pdf' };
  if (container) {
    const [type, extension] = container === 'zip' ? ['application/zip', 'zip'] : ['application/x-cfb', 'bin'];
    return { type: BY_EXTENSION.container.get(named ?? '') ?? type, extension: named ?? extension };
  }

  const sample = body.subarray(0, SAMPLE_BYTES);
  const { fileTypeFromBuffer } = await import('file-type');
  // Prose can start with a signature, such as "BM" or "GIF", but it has no NUL. A UTF-16 mark also starts an MPEG frame.
  const mayBeBinary = sample.includes(0) && !/^(\xff\xfe|\xfe\xff)/.test(sample.toString('latin1', 0, 2));
  const found = mayBeBinary ? await fileTypeFromBuffer(sample).catch(() => undefined) : undefined;
  if (found?.mime === 'image/apng') return { type: 'image/png', extension: 'png' };
  if (found) return { type: found.mime, extension: named ?? found.ext.replace(/\W/g, '') };
  return decodeText(sample)
    ? { type: BY_EXTENSION.text.get(named ?? '') ?? 'text/plain', extension: named ?? 'txt' }
    : { type: 'application/octet-stream', extension: named ?? 'bin' };
}
