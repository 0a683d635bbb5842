import { constants, inflateSync } from 'node:zlib';
import { Fault, systemCodeOf } from '../../platform/fault.ts';
import { bufferOf } from '../../text/text.ts';
import { assertUnpackable, MAX_UNPACKED_BYTES } from './unpack-limit.ts';

const LOCKED = 'the PDF is encrypted with a password. Print it to a new PDF, and send that.';

type Pdf = Awaited<ReturnType<typeof import('unpdf').getDocumentProxy>>;

/** Opens a PDF, or throws a fault that says why it cannot be read. Nothing in the file is run or drawn. */
export async function withPdf<T>(data: Uint8Array, use: (pdf: Pdf) => Promise<T>): Promise<T> {
  checkStreams(bufferOf(data));
  const { getResolvedPDFJS } = await import('unpdf');
  const loading = (await getResolvedPDFJS()).getDocument({
    // PDF.js refuses a Buffer, and takes over the memory that it is given.
    data: new Uint8Array(data),
    verbosity: 0,
    stopAtErrors: true,
    isEvalSupported: false,
  });

  try {
    return await use(await loading.promise);
  } catch (cause) {
    const isLocked = cause instanceof Error && cause.name === 'PasswordException';
    throw new Fault('invalid_request', isLocked ? LOCKED : 'the PDF is damaged.', { cause });
  } finally {
    await loading.destroy();
  }
}

/**
 * PDF.js unpacks a stream whole, into memory that a thread's limit does not count. So the deflated streams are
 * measured first, but for pictures, which reading the text never unpacks.
 */
function checkStreams(body: Buffer): void {
  const text = body.toString('latin1');
  let total = 0;
  for (const { index, 0: keyword } of text.matchAll(/(?<!end)stream\r?\n?/g)) {
    const before = text.slice(Math.max(0, index - 2000), index);
    if (/\/Subtype\s*\/Image\b/.test(before.slice(before.lastIndexOf('obj') + 1))) continue;
    // A stream may be deflated more than once.
    let stream: Buffer | undefined = body.subarray(index + keyword.length);
    for (stream = inflated(stream); stream?.length; stream = inflated(stream)) {
      total += stream.length;
      assertUnpackable(total);
    }
  }
}

/** Returns undefined for bytes that are not deflated. */
function inflated(bytes: Buffer): Buffer | undefined {
  try {
    return inflateSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_BUFFER_TOO_LARGE') assertUnpackable(Number.POSITIVE_INFINITY);
    return undefined;
  }
}
