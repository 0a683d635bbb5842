/** Escapes characters that show nothing or reorder their neighbours, because they could hide what is being approved. */
export function visible(text: string): string {
  return text.replace(/[\p{Cf}\p{Cc}]/gu, (mark) =>
    '\n\r\t\u200d'.includes(mark) ? mark : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}
