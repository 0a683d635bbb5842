/** Where the lines under a `##` heading start and end. The heading matches in any letter case. */
function locate(lines: string[], heading: string): { start: number; end: number } | undefined {
  const at = lines.findIndex(
    (line) => /^#{1,3}\s(.*)/.exec(line)?.[1]?.trim().toLowerCase() === heading.toLowerCase(),
  );
  if (at < 0) return undefined;
  const next = lines.findIndex((line, index) => index > at && /^#{1,2}\s/.test(line));
  return { start: at + 1, end: next < 0 ? lines.length : next };
}

/** The lines under a Markdown heading, without the blank ones around them. */
export function sectionOf(text: string, heading: string): string[] {
  const lines = text.split('\n');
  const found = locate(lines, heading);
  const body = found ? lines.slice(found.start, found.end) : [];
  const filled = (line: string) => line.trim() !== '';
  return body.slice(Math.max(0, body.findIndex(filled)), body.findLastIndex(filled) + 1);
}

/** Replaces the lines under a heading, which is added at the end if it is missing. The rest stays as it is. */
export function withSection(text: string, heading: string, body: string[]): string {
  const lines = text.split('\n');
  const found = locate(lines, heading);
  const padded = body.length > 0 ? ['', ...body, ''] : [''];
  if (found) return lines.toSpliced(found.start, found.end - found.start, ...padded).join('\n');
  return withEnding(text, [`## ${heading}`, ...padded]);
}

/** Adds lines at the end of a text, after one blank line. */
export function withEnding(text: string, ending: string[]): string {
  const lines = text.split('\n');
  const filled = lines.slice(0, lines.findLastIndex((line) => line.trim() !== '') + 1);
  return [...(filled.length > 0 ? [...filled, ''] : []), ...ending].join('\n');
}
