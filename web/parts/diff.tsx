/** Characters that show nothing or reorder their neighbours could hide what is being approved. */
export function visible(text: string): string {
  return text.replace(/[\p{Cf}\p{Cc}]/gu, (mark) =>
    '\n\r\t\u200d'.includes(mark) ? mark : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}

export function Diff({ text }: { text: string }) {
  const lineOf = (line: string) =>
    line.startsWith('+') ? (
      <ins>{line}</ins>
    ) : line.startsWith('-') ? (
      <del>{line}</del>
    ) : (
      <span class={line.startsWith('@@') ? 'quiet' : undefined}>{line || ' '}</span>
    );
  return <pre class="diff">{visible(text).trimEnd().split('\n').map(lineOf)}</pre>;
}
