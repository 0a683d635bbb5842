import { defineFeature } from '../../core/feature.ts';
import { READER, TallyRecord } from './reader.ts';
import { webResearch } from './research-tool.ts';
import { SEARCH_KEY, SearchSettings } from './settings.ts';
import { SearchesRecord, webFetch, webSearch } from './tools.ts';

/** Searching the web, reading its pages, and following their links through a reader. */
export default defineFeature({
  name: 'web',
  uses: ['outbound', 'secrets'],
  tools: [webSearch, webFetch, webResearch],
  kinds: [READER],
  capabilities: ['web'],
  records: [SearchesRecord, TallyRecord],
  settings: SearchSettings,
  secrets: [SEARCH_KEY],
  threadTasks: () => import('./threads.ts'),
});
