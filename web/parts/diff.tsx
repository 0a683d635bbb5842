/** Characters that show nothing or reorder their neighbours could hide what is being approved. */
export function visible(text: string): string {
  return text.replace(/[\p{Cf}\p{Cc}]/gu, (mark) =>
    '\n\r\t\u200d'.includes(mark) ? mark : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}

export function Diff({ text }: { text: string }) {
  return <pre class="diff">{visible(text).trimEnd().split('\n').map(lineOf)}</pre>;
}

function lineOf(line: string, index: number) {
  if (line.startsWith('@@') || (index < 2 && /^(---|\+\+\+) /.test(line)))
    return <span class="quiet">{line}</span>;
  if (line.startsWith('+')) return <ins>{line}</ins>;
  return line.startsWith('-') ? <del>{line}</del> : <span>{line || ' '}</span>;
}
