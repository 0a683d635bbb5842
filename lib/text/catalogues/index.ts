import { type Catalogue, en } from './en.ts';
import { zhHans } from './zh-hans.ts';
import { zhHant } from './zh-hant.ts';

export type { Catalogue };
export type MessageKey = keyof Catalogue;

/** The messages of each language, in ICU's message format. The first serves a language that has no catalogue. */
export const CATALOGUES: [[string, Catalogue], ...[string, Catalogue][]] = [
  ['en-GB', en],
  ['zh-Hans', zhHans],
  ['zh-Hant', zhHant],
];
