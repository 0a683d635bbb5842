import { documentText, hasDocumentName, isDocument } from '../../../core/documents/document-text.ts';
import { isIndexed } from '../../../core/workspace/change-log.ts';
import { labelledNames } from '../../../core/workspace/labelled-names.ts';
import type { LineRange } from '../../../core/workspace/labels.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { isFileFault } from '../../../platform/fault.ts';
import { derivedId } from '../../../platform/ids.ts';
import { decodeText, slice } from '../../../text/text.ts';
import type { Source } from './rows.ts';

/** Each line costs a vector, so a large table is indexed only this far. */
const MAX_INDEXED_CHARS = 200_000;

/** An index serves one task at a time, so a turn's recall may have to wait for a batch. */
const DOCUMENTS_IN_A_BATCH = 6;

const EVERY_LINE: LineRange[] = [[1, MAX_INDEXED_CHARS]];

/** Stands for a document that must wait for the next batch. */
export const LATER = Symbol('later');

const hasContent = (path: string) => hasDocumentName(path) || /\.(txt|csv|tsv)$/i.test(path);

/** Code, data and pictures are found by their names alone. */
export const isIndexedByNameOnly = (path: string) => !isIndexed(path) && !hasContent(path);

/** Reads one batch of the files that are not notes. */
export class OtherFiles {
  readonly #workspace: Workspace;
  #labelled: ReturnType<typeof labelledNames> | undefined;
  #parsed = 0;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** `indexed` is the etag that the index has. A file that still has it is not parsed, and comes with no text. */
  async read(name: string, indexed: string | undefined): Promise<Source | typeof LATER | undefined> {
    const workspace = this.#workspace;
    if (!(await workspace.exists(name).catch(unlessOutage))) return undefined;
    this.#labelled ??= labelledNames(workspace);
    const nameTrust = (await this.#labelled)(name) ? 'untrusted' : 'trusted';
    const named: Source = { name, nameTrust, day: undefined, etag: nameTrust, text: '', untrusted: [] };
    const file = hasContent(name) ? await workspace.read(name).catch(unlessOutage) : undefined;
    if (!file) return named;

    const source = { ...named, etag: derivedId(file.etag, nameTrust, ...file.untrusted.flat()) };
    if (source.etag === indexed) return source;
    const needsParsing = isDocument(file.body);
    if (needsParsing && ++this.#parsed > DOCUMENTS_IN_A_BATCH) return LATER;
    // No encoding takes more than four bytes for a character.
    const read = needsParsing
      ? await documentText(workspace.user, file.body)
      : decodeText(file.body.subarray(0, 4 * MAX_INDEXED_CHARS));

    // A result shows the file's name with each line, and a document's lines are not those of its bytes.
    const isAllUntrusted = nameTrust === 'untrusted' || (needsParsing && file.untrusted.length > 0);
    const text = read && 'text' in read ? slice(read.text, 0, MAX_INDEXED_CHARS) : '';
    return { ...source, text, untrusted: isAllUntrusted ? EVERY_LINE : file.untrusted };
  }
}

function unlessOutage(error: unknown): undefined {
  if (!isFileFault(error)) throw error;
  return undefined;
}
