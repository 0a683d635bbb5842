import { visible } from '../../lib/text/visible.ts';

/** A call or a permission in words, with its first line in bold. Nothing in it is read as Markdown. */
export function Summary({ text }: { text: string }) {
  const [headline, ...lines] = visible(text).split('\n');
  return (
    <p class="verbatim">
      <b>{headline}</b>
      {lines.map((line) => `\n${line}`)}
    </p>
  );
}
