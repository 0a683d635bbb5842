import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { ATTACHMENT_LIMITS } from '../runs/attachments.ts';

const LOCKED = 'the PDF is encrypted with a password. Print it to a new PDF, and send that.';

type Pdf = Awaited<ReturnType<typeof import('unpdf').getDocumentProxy>>;

/** Opens each page, and returns how many the model can be shown: all of them, or none. */
export const pdfCheck: ThreadTask<Uint8Array, number> = {
  name: 'pdf-check',
  activity: 'opening the PDF',
  deadlineMs: 15 * SECOND,
  run: (data) =>
    withPdf(data, async (pdf) => {
      const { info } = await pdf.getMetadata();
      // The Messages API refuses an encrypted PDF, even one that opens with no password.
      const isEncrypted = 'EncryptFilterName' in info && Boolean(info.EncryptFilterName);
      if (isEncrypted || pdf.numPages > ATTACHMENT_LIMITS.pages) return 0;
      for (let page = 1; page <= Math.max(1, pdf.numPages); page++) await pdf.getPage(page);
      return pdf.numPages;
    }),
};

/** Opens a PDF, or throws a fault that says why it cannot be read. Nothing in the file is run or drawn. */
export async function withPdf<T>(data: Uint8Array, use: (pdf: Pdf) => Promise<T>): Promise<T> {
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
