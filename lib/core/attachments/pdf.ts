import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { withPdf } from '../documents/pdf.ts';
import { ATTACHMENT_LIMITS } from '../runs/attachments.ts';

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
