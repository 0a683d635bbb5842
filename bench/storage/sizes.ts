import { Envelope } from '../../lib/platform/record-type.ts';

/** Bytes and their number of pieces, by kind. */
export class Sizes {
  readonly kinds = new Map<string, { count: number; bytes: number }>();

  add(kind: string, bytes: number): void {
    const before = this.kinds.get(kind) ?? { count: 0, bytes: 0 };
    this.kinds.set(kind, { count: before.count + 1, bytes: before.bytes + bytes });
  }

  addRow(data: string, bytes: number): void {
    this.add(`rows: ${Envelope.parse(JSON.parse(data)).type}`, bytes);
  }

  total(prefix = ''): number {
    return [...this.kinds].reduce((sum, [kind, { bytes }]) => sum + (kind.startsWith(prefix) ? bytes : 0), 0);
  }
}

export const VECTORS = 'index: vectors';

/** The kind of a file, by its path in the data folder or its key in the bucket. */
export function kindOfFile(path: string): string {
  if (path.includes('/index/')) return path.includes('/vectors_') ? VECTORS : 'index: lines';
  if (path.includes('/bodies/')) return 'bodies';
  return path.includes('/workspace/') ? 'workspace' : 'other files';
}

export function kindOfVersion(path: string): string {
  if (!path.includes('/workspace/')) return `versions: ${kindOfFile(path)}`;
  return `versions: ${path.replace(/.*\/workspace\//, '').replace(/[^/]*\d[^/]*$/, '*')}`;
}
