import { printable } from './print-events.ts';

export interface JsonOption {
  json: boolean;
}

export interface AgentOptions extends JsonOption {
  agent: string;
}

/** Prints a command's result: the API's answer as JSON for a program, or lines for a person. */
export function print({ json }: JsonOption, value: unknown, lines: string[]): void {
  console.log(json ? JSON.stringify(value) : printable(lines.join('\n')));
}

/** Formats an instant in this machine's time zone. */
export function when(instant: string | null): string {
  return instant ? new Date(instant).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' }) : '';
}

/** Rows with their columns lined up. A column that is empty in every row is left out. */
export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0)),
  );
  return cells.map((row) =>
    row
      .flatMap((cell, column) => (widths[column] ? cell.padEnd(widths[column]) : []))
      .join('  ')
      .trimEnd(),
  );
}

/** Joins a count and its noun, as in "1 file" and "2 files". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
