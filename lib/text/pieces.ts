import { parseLine } from './note-lines.ts';
import { sentencesOf } from './terms.ts';

/**
 * Decides how much a forget erases around a match: a sentence of prose, a row of a table, a line of a log, or
 * in other data the phrase alone.
 */
export type Format = 'prose' | 'table' | 'lines' | 'data';

const FORMATS: [RegExp, Format][] = [
  [/\.(md|markdown|mdx|txt|text|rst|org|adoc)$/i, 'prose'],
  [/\.(csv|tsv)$/i, 'table'],
  [/\.(jsonl|ndjson|log)$/i, 'lines'],
];

export function formatOf(path: string): Format {
  return FORMATS.find(([pattern]) => pattern.test(path))?.[1] ?? 'data';
}

/** A line of prose or a table row. Joining its three parts gives the original text. */
export interface Block {
  /** A bullet, a checkbox, a heading's marks or a note's label. It is kept as long as any piece is. */
  before: string;
  pieces: string[];
  /** The sources at the end of a note's line. */
  after: string;
}

const MARKUP = /^(?:\s*>){0,10}\s*(?:#{1,6} +|(?:[-*+]|\d{1,9}[.)]) +(?:\[[ xX]\] +)?)?/;

export function splitLine(line: string): Block {
  if (line.trimStart().startsWith('|')) return { before: '', pieces: [line], after: '' };
  const { text, sources } = parseLine(line);
  const end = (sources.length > 0 ? line.slice(0, line.lastIndexOf(' (')) : line).trimEnd().length;
  const start = Math.min(end, Math.max(end - text.length, MARKUP.exec(line)?.[0].length ?? 0));
  return {
    before: line.slice(0, start),
    pieces: sentencesOf(line.slice(start, end)),
    after: line.slice(end),
  };
}

/**
 * Splits a table into rows, allowing for line ends inside quoted fields. Joining the rows with line ends
 * gives the original text.
 */
export function rowsOf(table: string): string[] {
  const rows: string[] = [];
  let start = 0;
  for (const { 0: found, index } of table.matchAll(
    /(?<=^|[,;\t\n] ?)"[^"]*(?:""[^"]*)*"(?=[,;\t\n]|$)|\n/g,
  )) {
    if (found !== '\n') continue;
    rows.push(table.slice(start, index));
    start = index + 1;
  }
  return [...rows, table.slice(start)];
}
