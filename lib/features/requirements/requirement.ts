/** One thing that a skill or a schedule needs in order to do its work. */
export interface Requirement {
  kind:
    | 'system'
    | 'setting'
    | 'program'
    | 'tool'
    | 'script'
    | 'labelled'
    | 'python'
    | 'node'
    | 'service'
    | 'variable'
    | 'unread';
  /** Any one of these will do. */
  names: string[];
  /** The author said so. Otherwise it was inferred from the code, and may be needed only for a part of the work. */
  declared?: boolean;
}

/** A file that a text names, and that may be a script. */
export interface NamedFile {
  path: string;
  /** The text runs it or loads it, so it must exist. */
  required: boolean;
  /** The folder that an earlier `cd` entered. */
  from?: string;
}

/** What one text says of its needs. */
export interface Reading {
  requirements: Requirement[];
  files: NamedFile[];
}

export const needs = (kind: Requirement['kind'], ...names: string[]): Requirement => ({ kind, names });

export function joined(readings: Reading[]): Reading {
  return {
    requirements: distinct(readings.flatMap(({ requirements }) => requirements)),
    files: distinct(readings.flatMap(({ files }) => files)),
  };
}

export function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
