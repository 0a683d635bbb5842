import { z } from 'zod';
import type { RecordType } from '../platform/record-type.ts';

/** The kinds of thing that a forget's preview and result name. */
export const MatchKind = z.enum([
  'file',
  'version',
  'session',
  'message',
  'task',
  'schedule',
  'commitment',
  'inbox',
  'approval',
  'permission',
  'webhook',
  'dream',
  'transplant',
]);
export type MatchKind = z.infer<typeof MatchKind>;

/** Leaves a mark in the place of each sentence that is being forgotten. */
export type Scrub = (text: string) => string;

/** What a forget does with one type of record. The preview calls the same functions, so they change nothing. */
export interface RecordScrub<T = unknown> {
  kind: MatchKind;
  type: RecordType<T>;
  prefix(agent: string): string;
  /** The id of the thing that the record is part of, and what its owner calls that. */
  identify(value: T, key: string): { where: string; title?: string };
  /** Undefined removes the record. */
  scrub(value: T, scrub: Scrub): T | undefined;
  /** It holds what the agent said, so a sentence that it shares with a forgotten file or session goes unasked. */
  quotes?: boolean;
  /** The session with which the whole record is forgotten. */
  sessionOf?(value: T): string | undefined;
  /** What is then left of it. Without this, it is removed. */
  emptied?(value: T): T;
}

export function recordScrub<T>(scrub: RecordScrub<T>): RecordScrub<T> {
  return scrub;
}
