import { defineFeature } from '../../core/feature.ts';
import { SEARCH_KEY, SearchSettings } from './settings.ts';
import { SearchesRecord, webFetch, webSearch } from './tools.ts';

/** Searching the web and reading its pages. */
export default defineFeature({
  name: 'web',
  uses: ['outbound', 'secrets'],
  tools: [webSearch, webFetch],
  capabilities: ['web'],
  records: [SearchesRecord],
  settings: SearchSettings,
  secrets: [SEARCH_KEY],
  threadTasks: () => import('./threads.ts'),
});
