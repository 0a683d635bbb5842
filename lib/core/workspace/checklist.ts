/** An entry of HEARTBEAT.md, by its Markdown alone. What its words mean is not decided here. */
export interface ChecklistItem {
  /** Without the list marker, the checkbox and the time of a tick. */
  text: string;
  /** The headings and the lead-in above the item, innermost first. They may say when it applies. */
  context: string[];
  /** The line on which each of `context` starts. */
  contextLines: number[];
  /** The line on which the item starts, counted from 0. */
  line: number;
  /** The line that each line of `text` is from. */
  lines: number[];
  box: 'none' | 'open' | 'ticked';
  /** It is ticked, and has the time of that. */
  stamped: boolean;
  /** It is in a list, and under neither another item nor a lead-in such as "Recent work:". */
  isTopLevel: boolean;
  /** The line of the nearest heading, or -1. */
  section: number;
}

const HEADING = /^\s{0,3}(#{1,6})(?:\s+|$)(.*)/s;
const LIST_ITEM =
  /^(\s*)(?:[-*+•・]\s+|\d{1,3}[.)、]\s*(?!\d)|[-*+](?=\[))(?:\[([ \u00a0xX✓✔-]?)\](?!\()\s*)?(.*)/s;
const FENCE = /^\s*(```|~~~)/;
const TABLE_RULE = /^\s*(\|\s*)?:?-+:?\s*(\|\s*:?-+:?\s*)+(\|\s*)?$/;
const SWITCHED_OFF = /^(~~.*~~$|✅)|^enabled: *(false|no)\b/ms;

/** What is added to a line when its box is ticked. */
export const TICK_STAMP = / \(done \d{4}-\d\d-\d\d \d\d:\d\d\)/;

/** The lines of OpenClaw's templates that are neither headings nor comments. They are matched exactly. */
const TEMPLATE_LINES = [
  'Keep this file empty unless you want a tiny checklist. Keep it small.',
  'Keep this file empty (or with only comments) to skip heartbeat API calls.',
  'Add tasks below when you want the agent to check something periodically.',
  '[Heartbeat config](/gateway/config-agents)',
];

const isEmpty = (text: string) =>
  text.split('\n').every((line) => !/[\p{L}\p{N}]/u.test(line) || TEMPLATE_LINES.includes(line));

/** Reads the file as people write it: checkboxes, lists, prose, tables and a `tasks:` block, which is a list too. */
export function readChecklist(text: string): ChecklistItem[] {
  const blanked = (part: string) => part.replace(/[^\n]/g, '');
  const lines = text
    .replace(/^---\n(?:(?!tasks:)[\w-]+:.*\n(?:[ \t].*\n)*)+---(?=\n|$)/, blanked)
    .replace(/<!--.*?(-->|$)/gs, blanked)
    .split('\n');

  const reader = new Reader();
  for (const [index, line] of lines.entries())
    reader.read(line.replace(/^\s*(> ?)+/, ''), index, lines[index + 1] ?? '');
  return reader.items.filter(({ text }) => !isEmpty(text) && !SWITCHED_OFF.test(text));
}

type Title = Pick<ChecklistItem, 'text' | 'line'>;

class Reader {
  readonly items: ChecklistItem[] = [];
  #headings: (Title | undefined)[] = [];
  #leadIn: Title[] = [];
  #leadIndent = -1;
  /** The indent of the outermost entries of the present list, or -1 outside a list. */
  #listIndent = -1;
  #columns: string[] = [];
  /** The item that further lines may belong to. `indent` is -1 for prose. */
  #open: { item: ChecklistItem; indent: number; ended: boolean } | undefined;
  #inCode = false;
  #inFence = false;

  read(line: string, index: number, next: string): void {
    if (FENCE.test(line)) this.#fence(line, next);
    else if (this.#inCode) this.#extend(line, index);
    else if (line.trim() === '' || /^\s*([-*_=]\s*){3,}$/.test(line)) this.#pause();
    else if (HEADING.test(line)) this.#heading(line, index);
    else if (/^tasks:\s*(\[\s*\])?\s*$/i.test(line)) this.#open = undefined;
    else if (/^(={3,}|-{3,})\s*$/.test(next) && !LIST_ITEM.test(line) && !line.includes('|'))
      this.#heading(`${next.startsWith('=') ? '#' : '##'} ${line}`, index);
    else if (TABLE_RULE.test(next)) this.#columns = cellsOf(line);
    else if (this.#columns.length > 0 && line.includes('|')) this.#row(line, index);
    else this.#text(line, index);
  }

  /** Code under an item is part of it. A fence around the list itself is only a wrapper. */
  #fence(line: string, next: string): void {
    this.#inFence = !this.#inFence;
    this.#inCode =
      this.#inFence && this.#open !== undefined && !/markdown|md\b/.test(line) && !/^tasks:/i.test(next);
  }

  #pause(): void {
    this.#columns = [];
    if (this.#open) this.#open.ended = true;
  }

  #heading(line: string, index: number): void {
    const [, marks = '', title = ''] = HEADING.exec(line) ?? [];
    this.#headings = Array.from(marks, (_, level) =>
      level === marks.length - 1 ? { text: title.trim(), line: index } : this.#headings[level],
    );
    this.#leadIn = [];
    this.#listIndent = -1;
    this.#open = undefined;
  }

  #row(line: string, index: number): void {
    if (TABLE_RULE.test(line)) return;
    const cells = cellsOf(line);
    const text = cells
      .flatMap((cell, column) => (cell === '' ? [] : `${this.#columns[column] ?? ''}: ${cell}`))
      .join('; ');
    this.#add(text, index, cells.some((cell) => /^(\[x\]|✅)$/i.test(cell)) ? 'ticked' : 'none', -1);
    this.#open = undefined;
  }

  #text(line: string, index: number): void {
    const open = this.#open;
    const [, spaces, mark, rest = ''] = LIST_ITEM.exec(line) ?? [];
    const nested = open !== undefined && open.indent >= 0 && line.search(/\S/) > open.indent;
    if (spaces === undefined) {
      if (open && (nested || (!open.ended && open.indent < 0))) return void this.#extend(line, index);
      this.#leadIn = [];
      return void this.#add(line.trim(), index, 'none', -1);
    }

    if (spaces.length <= this.#leadIndent) this.#leadIn = [];
    if (nested && mark === undefined) return void this.#extend(line, index);
    // "Every morning:" before a list is no item of its own.
    if (
      open?.item.box === 'none' &&
      (open.indent < 0 || nested) &&
      /[:：][*_]*$|\*\*$/.test(open.item.text.slice(-4))
    ) {
      this.#leadIn = [open.item];
      this.#leadIndent = open.indent;
      this.items.pop();
    }
    this.#add(
      rest.trim(),
      index,
      mark === undefined ? 'none' : mark.trim() === '' ? 'open' : 'ticked',
      spaces.length,
    );
  }

  #add(text: string, line: number, box: ChecklistItem['box'], indent: number): void {
    const above = [...this.#leadIn, ...this.#headings.toReversed()].flatMap((one) => (one?.text ? one : []));
    const stamped = box === 'ticked' && TICK_STAMP.test(text);
    if (indent < this.#listIndent || this.#listIndent < 0) this.#listIndent = indent;
    const item = {
      text: stamped ? text.replace(TICK_STAMP, '') : text,
      context: above.map((one) => one.text),
      contextLines: above.map((one) => one.line),
      line,
      lines: [line],
      box,
      stamped,
      isTopLevel: indent >= 0 && indent <= this.#listIndent + 1 && this.#leadIn.length === 0,
      section: this.#headings.at(-1)?.line ?? -1,
    };
    this.items.push(item);
    this.#open = { item, indent, ended: false };
  }

  #extend(line: string, index: number): void {
    if (!this.#open || line.trim() === '') return;
    this.#open.item.text += `\n${line.trim()}`;
    this.#open.item.lines.push(index);
  }
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}
