import { z } from 'zod';
import type { Lines } from './lines.ts';
import { withPdf } from './pdf.ts';

const TextContent = z.object({
  items: z.array(z.object({ str: z.string().optional(), hasEOL: z.boolean().optional() })),
});

export function readPdf(body: Buffer, lines: Lines): Promise<void> {
  return withPdf(body, async (pdf) => {
    for (let number = 1; number <= pdf.numPages && !lines.isFull; number++) {
      const page = await pdf.getPage(number);
      const { items } = TextContent.parse(await page.getTextContent());
      const text = items.map(({ str = '', hasEOL }) => (hasEOL ? `${str}\n` : str)).join('');
      lines.section(`Page ${number}`);
      lines.add(text.trim() || '[This page has no text that can be read. It may be a scan.]');
      page.cleanup();
    }
  });
}
