/** Something that HEARTBEAT.md asks for. */
export interface ChecklistItem {
  text: string;
  /** The headings and the lead-in above the item, innermost first. They may say when it applies. */
  context: string[];
  /** The line on which the item starts, counted from 0. */
  line: number;
  box: 'none' | 'open' | 'ticked';
}

const HEADING = /^\s{0,3}(#{1,6})(?:\s+|$)(.*)/s;
const LIST_ITEM =
  /^(\s*)(?:[-*+•・]\s+|\d{1,3}[.)、]\s*(?!\d)|[-*+](?=\[))(?:\[([ \u00a0xX✓✔-]?)\](?!\()\s*)?(.*)/s;
const FENCE = /^\s*(```|~~~)/;
const TABLE_RULE = /^\s*(\|\s*)?:?-+:?\s*(\|\s*:?-+:?\s*)+(\|\s*)?$/;
const FINISHED = /^\P{L}*(done|completed?|finished|archived?|erledigt|已完成|完成|归档|完了)\P{L}*$/iu;

/** Sentences that ask for nothing: on the file itself, or on what to reply when there is nothing to do. */
const IDLE_TALK = new RegExp(
  `^\\P{L}*(${[
    '((if|when) (there.s |there is )?(nothing|no|all|every)|otherwise|else|reply|respond|如果?[没无]|若[没无]|否则|[没无回]).*(HEARTBEAT_OK|NO_REPLY).{0,30}$',
    '(keep |edit )?this (file|checklist)\\b',
    'add tasks below|last (updated|edited|run)\\b|updated:|最后更新',
    '(nothing( to do| here)?|none|empty|no (active |pending |open )?(tasks|items|checks)|暂无(任务)?|无)( yet| right now| for now)?\\P{L}*$',
  ].join('|')})`,
  'iu',
);

const asksNothing = (text: string) =>
  text.length < 1000 &&
  text
    .split(/(?<=[.!?]\s|[。！？\n])/)
    .every((sentence) => !/\p{L}/u.test(sentence) || IDLE_TALK.test(sentence.trim()));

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
  return reader.items.filter(
    ({ text, context: [above = ''] }) =>
      !asksNothing(text) && !/^(~~.*~~$|✅)|^enabled: *(false|no)\b/ms.test(text) && !FINISHED.test(above),
  );
}

export function openItems(text: string): ChecklistItem[] {
  return readChecklist(text).filter(({ box }) => box !== 'ticked');
}

class Reader {
  readonly items: ChecklistItem[] = [];
  #headings: string[] = [];
  #leadIn: string[] = [];
  #leadIndent = -1;
  #columns: string[] = [];
  /** The item that further lines may belong to. `indent` is -1 for prose. */
  #open: { item: ChecklistItem; indent: number; ended: boolean } | undefined;
  #inCode = false;
  #inFence = false;

  read(line: string, index: number, next: string): void {
    if (FENCE.test(line)) this.#fence(line, next);
    else if (this.#inCode) this.#extend(line);
    else if (line.trim() === '' || /^\s*([-*_=]\s*){3,}$/.test(line)) this.#pause();
    else if (HEADING.test(line)) this.#heading(line);
    else if (/^tasks:\s*(\[\s*\])?\s*$/i.test(line)) this.#open = undefined;
    else if (/^(={3,}|-{3,})\s*$/.test(next) && !LIST_ITEM.test(line) && !line.includes('|'))
      this.#heading(`${next.startsWith('=') ? '#' : '##'} ${line}`);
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

  #heading(line: string): void {
    const [, marks = '', title = ''] = HEADING.exec(line) ?? [];
    this.#headings = Array.from(marks, (_, level) =>
      level === marks.length - 1 ? title.trim() : (this.#headings[level] ?? ''),
    );
    this.#leadIn = [];
    this.#open = undefined;
  }

  #row(line: string, index: number): void {
    if (TABLE_RULE.test(line)) return;
    const cells = cellsOf(line);
    const text = cells
      .flatMap((cell, column) => (cell === '' ? [] : `${this.#columns[column] ?? ''}: ${cell}`))
      .join('; ');
    this.#add(text, index, cells.some((cell) => /^(\[x\]|✅|done)$/i.test(cell)) ? 'ticked' : 'none', -1);
    this.#open = undefined;
  }

  #text(line: string, index: number): void {
    const open = this.#open;
    const [, spaces, mark, rest = ''] = LIST_ITEM.exec(line) ?? [];
    const nested = open !== undefined && open.indent >= 0 && line.search(/\S/) > open.indent;
    if (spaces === undefined) {
      if (open && (nested || (!open.ended && open.indent < 0))) return void this.#extend(line);
      this.#leadIn = [];
      return void this.#add(line.trim(), index, 'none', -1);
    }

    if (spaces.length <= this.#leadIndent) this.#leadIn = [];
    if (nested && mark === undefined) return void this.#extend(line);
    // "Every morning:" before a list is no item of its own.
    if (
      open?.item.box === 'none' &&
      (open.indent < 0 || nested) &&
      /[:：]\**$|\*\*$/.test(open.item.text.slice(-4))
    ) {
      this.#leadIn = [open.item.text];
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
    const item = {
      text,
      context: [...this.#leadIn, ...this.#headings.toReversed()].filter(Boolean),
      line,
      box,
    };
    this.items.push(item);
    this.#open = { item, indent, ended: false };
  }

  #extend(line: string): void {
    if (this.#open && line.trim() !== '') this.#open.item.text += `\n${line.trim()}`;
  }
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}
