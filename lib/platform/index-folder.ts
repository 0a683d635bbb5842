/**
 * Where a LanceDB database lives. LanceDB always opens `path`, on the local disk. On AWS that is this
 * process's copy of files in S3, and a change to it is private until it is published.
 */
export interface IndexFolder {
  path: string;
  /** Makes the copy hold exactly these published files. Returns false if one of them is gone. */
  fetch(files: string[]): Promise<boolean>;
  /** Stores the copy's current tables, given what is stored already. Returns their files. */
  publish(published: string[]): Promise<string[]>;
  /** Erases every stored file but these. */
  prune(keep: string[]): Promise<void>;
  /** Frees the disk that a copy takes. What is stored stays. */
  release(): Promise<void>;
}
