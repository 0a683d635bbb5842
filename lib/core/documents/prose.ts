import type { Lines } from './lines.ts';
import { type Attributes, prefixed, type Relation, type XmlReader } from './office-file.ts';

/** Text that is not part of the document as it reads: an alternative drawing, a tracked deletion, or old formatting. */
const SKIPPED = new Set(['Fallback', 'del', 'moveFrom', 'pPrChange', 'tabs', 'tabLst', 'rt']);

const MARKS = new Map([
  ['tab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
]);

interface Paragraph {
  prefix: string;
  text: string;
  link?: string;
}

/** Reads paragraphs and tables as Markdown. Word and PowerPoint give these elements the same names. */
export class ProseReader implements XmlReader {
  readonly #lines: Pick<Lines, 'add' | 'isFull'>;
  readonly #relations: Map<string, Relation>;
  readonly #prefixes: Map<string, string>;
  /** A text box puts paragraphs inside a paragraph, and a cell may hold a table. */
  readonly #paragraphs: Paragraph[] = [];
  readonly #rows: string[][][] = [];
  #skipping = 0;
  #inText = false;
  #note = '';

  /** `prefixes` gives the Markdown that starts a paragraph, for each style that is a heading or a list. */
  constructor(
    lines: Pick<Lines, 'add' | 'isFull'>,
    relations: Map<string, Relation>,
    prefixes = new Map<string, string>(),
  ) {
    this.#lines = lines;
    this.#relations = relations;
    this.#prefixes = prefixes;
  }

  isFull(): boolean {
    return this.#lines.isFull;
  }

  open(name: string, attributes: Attributes): void {
    if (this.#skipping > 0 || SKIPPED.has(name)) this.#skipping++;
    else if (name === 't') this.#inText = true;
    else if (name === 'p') this.#paragraphs.push({ prefix: '', text: '' });
    else if (name === 'tr') this.#rows.push([]);
    else if (name === 'tc') this.#rows.at(-1)?.push([]);
    else if (name === 'footnote' || name === 'endnote')
      this.#note = `[${name} ${prefixed(attributes, 'id')}] `;
    else if (name === 'comment') this.#note = `[Comment by ${prefixed(attributes, 'author') ?? 'someone'}] `;
    else if (name === 'blip' || name === 'chart') this.#emit(name === 'blip' ? '[A picture]' : '[A chart]');
    else this.#inParagraph(name, attributes);
  }

  text(text: string): void {
    const paragraph = this.#paragraphs.at(-1);
    if (this.#inText && paragraph) paragraph.text += text;
  }

  close(name: string): void {
    const paragraph = this.#paragraphs.at(-1);
    if (this.#skipping > 0) this.#skipping--;
    else if (name === 't') this.#inText = false;
    else if (name === 'tr') this.#endRow();
    else if (name === 'p' && this.#paragraphs.pop()?.text.trim()) {
      this.#emit(`${this.#note}${paragraph?.prefix}${paragraph?.text.trim()}`);
      this.#note = '';
    } else if (name === 'hyperlink' && paragraph?.link) {
      paragraph.text += ` (${paragraph.link})`;
      paragraph.link = undefined;
    }
  }

  #inParagraph(name: string, attributes: Attributes): void {
    const paragraph = this.#paragraphs.at(-1);
    if (!paragraph) return;
    if (name === 'pStyle') paragraph.prefix = this.#prefixes.get(prefixed(attributes, 'val') ?? '') ?? '';
    else if (name === 'numPr') paragraph.prefix ||= '- ';
    else if (name === 'hyperlink')
      paragraph.link = this.#relations.get(prefixed(attributes, 'id') ?? '')?.target;
    else if (name === 'footnoteReference' || name === 'endnoteReference')
      paragraph.text += `[${name.replace('Reference', '')} ${prefixed(attributes, 'id')}]`;
    else paragraph.text += MARKS.get(name) ?? '';
  }

  #endRow(): void {
    const cells = this.#rows.pop()?.map((cell) => cell.join(' ').replaceAll('\n', ' ')) ?? [];
    if (cells.some(Boolean)) this.#emit(`| ${cells.join(' | ')} |`);
  }

  #emit(line: string): void {
    const cell = this.#rows.at(-1)?.at(-1);
    if (cell) cell.push(line);
    else this.#lines.add(line);
  }
}
