import sharp from 'sharp';

export const picture = (width = 40, height = 30) =>
  sharp({ create: { width, height, channels: 3, background: '#3b7fae' } });

/** `padding` is how many bytes of comment it has, and `trailer` goes into its trailer's dictionary. Each page shows `words`. */
export function pdfOf(pages, { padding = 0, trailer = '', words = '' } = {}) {
  const kids = Array.from({ length: pages }, (_, page) => `${page + 3} 0 R`);
  const drawing = `BT /F 9 Tf 10 100 Td (${words}) Tj ET`;
  const font = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>';
  const content = `/Resources << /Font << /F ${font} >> >> /Contents ${pages + 3} 0 R `;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids.join(' ')}] /Count ${pages} >>`,
    ...kids.map(() => `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] ${words && content}>>`),
    ...(words ? [`<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`] : []),
  ];
  let text = `%PDF-1.4\n%${'x'.repeat(padding)}\n`;
  const places = objects.map((object, index) => {
    const place = text.length;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(place).padStart(10, '0')} 00000 n \n`;
  });
  const size = objects.length + 1;
  return Buffer.from(
    `${text}xref\n0 ${size}\n0000000000 65535 f \n${places.join('')}trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${text.length}\n%%EOF\n`,
  );
}

export const attachedTo = (request) =>
  request.messages.flatMap(({ content }) => content).filter(({ source }) => source);
