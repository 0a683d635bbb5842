import { z } from 'zod';
import type { FeatureSecret } from '../../core/secrets/feature-secret.ts';

export const SearchSettings = z
  .object({
    WAKEFUL_SEARCH: z.enum(['brave', 'exa', 'off']).default('off'),
    WAKEFUL_SEARCH_URL: z.url().optional(),
  })
  .transform(({ WAKEFUL_SEARCH: provider, WAKEFUL_SEARCH_URL: url }) => ({
    provider: provider === 'off' ? undefined : provider,
    url,
  }));
export type SearchSettings = z.infer<typeof SearchSettings>;

export const SEARCH_KEY: FeatureSecret = {
  variable: 'WAKEFUL_SEARCH_API_KEY',
  idVariable: 'WAKEFUL_SEARCH_KEY_SECRET',
  ifMissing(settings) {
    const { provider } = settings.of(SearchSettings);
    return provider && `WAKEFUL_SEARCH is ${provider}, which has no key.`;
  },
};
