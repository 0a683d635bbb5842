import { en } from './en/index.ts';
import { zhHans } from './zh-hans/index.ts';
import { zhHant } from './zh-hant/index.ts';

export type AppCatalogue = typeof en;
export type AppKey = keyof AppCatalogue;

/** The web app's messages. They stand apart from the server's, so that neither carries the other's. */
export const APP_CATALOGUES: [[string, AppCatalogue], ...[string, AppCatalogue][]] = [
  ['en-GB', en],
  ['zh-Hans', zhHans],
  ['zh-Hant', zhHant],
];
