import * as approvals from './parts/approvals.ts';
import * as calls from './parts/calls.ts';
import * as files from './parts/files.ts';
import * as general from './parts/general.ts';
import * as memory from './parts/memory.ts';
import * as permissions from './parts/permissions.ts';
import * as tasks from './parts/tasks.ts';
import * as web from './parts/web.ts';

const en = {
  ...calls.en,
  ...approvals.en,
  ...permissions.en,
  ...files.en,
  ...web.en,
  ...tasks.en,
  ...memory.en,
  ...general.en,
};

export type MessageKey = keyof typeof en;
export type Catalogue = Record<MessageKey, string>;

/** The messages of each language, in ICU's message format. The first serves a language that has no catalogue. */
export const CATALOGUES: [[string, Catalogue], ...[string, Catalogue][]] = [
  ['en-GB', en],
  [
    'zh-Hans',
    {
      ...calls.hans,
      ...approvals.hans,
      ...permissions.hans,
      ...files.hans,
      ...web.hans,
      ...tasks.hans,
      ...memory.hans,
      ...general.hans,
    },
  ],
  [
    'zh-Hant',
    {
      ...calls.hant,
      ...approvals.hant,
      ...permissions.hant,
      ...files.hant,
      ...web.hant,
      ...tasks.hant,
      ...memory.hant,
      ...general.hant,
    },
  ],
];
