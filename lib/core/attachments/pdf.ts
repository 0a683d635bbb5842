import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { ATTACHMENT_LIMITS } from '../runs/attachments.ts';

const ENCRYPTED = 'the PDF is encrypted or has a password. Print it to a new PDF, and send that.';

/** Opens each page, and returns how many there are. Nothing in the file is run or drawn. */
export const pdfCheck: ThreadTask<Uint8Array, number> = {
  name: 'pdf-check',
  activity: 'opening the PDF',
  deadlineMs: 15 * SECOND,
  run: countPages,
};

async function countPages(data: Uint8Array): Promise<number> {
  const { getResolvedPDFJS } = await import('unpdf');
  const loading = (await getResolvedPDFJS()).getDocument({
    data,
    verbosity: 0,
    stopAtErrors: true,
    isEvalSupported: false,
  });

  try {
    const pdf = await loading.promise;
    const pages = pdf.numPages;
    if (pages > ATTACHMENT_LIMITS.pages)
      throw new Fault('too_large', `it has ${pages} pages, and the limit is ${ATTACHMENT_LIMITS.pages}.`);
    const { info } = await pdf.getMetadata();
    if ('EncryptFilterName' in info && info.EncryptFilterName) throw new Fault('invalid_request', ENCRYPTED);
    for (let page = 1; page <= Math.max(1, pages); page++) await pdf.getPage(page);
    return pages;
  } catch (cause) {
    if (cause instanceof Fault) throw cause;
    const isLocked = cause instanceof Error && cause.name === 'PasswordException';
    throw new Fault('invalid_request', isLocked ? ENCRYPTED : 'the PDF is damaged.', { cause });
  } finally {
    await loading.destroy();
  }
}
