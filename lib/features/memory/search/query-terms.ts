import { formsOf, searchKeysOf } from '../../../text/search-terms.ts';
import { keyTermsOf } from '../../../text/terms.ts';
import type { WeightedTerms } from '../indexing/lines-table.ts';

const MAX_TERMS = 64;

/** The weight of a word's less sure terms, where its stem weighs 1. */
const LOOSE_BOOST = 0.4;

/** The terms that find the query's words in other forms than their stems do, each with that stem. */
export function looseFormsOf(query: string): Map<string, string> {
  return new Map([...formsOf(query)].filter(([term, stem]) => term !== stem));
}

/** What to ask the index beside the stems. While some of it has the first tokeniser's terms, it is asked in those too. */
export function furtherTerms(query: string, isOutdated: boolean): WeightedTerms {
  const stems = searchKeysOf(query);
  const earlier = isOutdated ? [...keyTermsOf(query)].filter((term) => !stems.has(term)) : [];
  return [
    { terms: [...looseFormsOf(query).keys()].slice(0, MAX_TERMS), boost: LOOSE_BOOST },
    { terms: earlier.slice(0, MAX_TERMS), boost: 1 },
  ].filter(({ terms }) => terms.length > 0);
}
