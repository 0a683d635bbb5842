import type { Write } from '../../platform/record-type.ts';

/** A secret as it is stored. */
export interface Sealed {
  /** What the secret is for, in words that an operator may see. */
  what: string;
  /** What its owner must do if it is lost. */
  remedy: string;
  text: string;
  /** Returns a write that fails if the record has changed since it was read. */
  replace(text: string): Write;
}
