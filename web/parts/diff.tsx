import { visible } from '../../lib/text/visible.ts';

export function Diff({ text }: { text: string }) {
  return <pre class="diff">{visible(text).trimEnd().split('\n').map(lineOf)}</pre>;
}

function lineOf(line: string, index: number) {
  if (line.startsWith('@@') || (index < 2 && /^(---|\+\+\+) /.test(line)))
    return <span class="quiet">{line}</span>;
  if (line.startsWith('+')) return <ins>{line}</ins>;
  return line.startsWith('-') ? <del>{line}</del> : <span>{line || ' '}</span>;
}
