import { among } from '../indexing/lance.ts';
import type { WeightedTerms } from '../indexing/lines-table.ts';
import type { MemoryIndex } from '../indexing/memory-index.ts';
import { conversationOf, nearbyExchanges, neighbourId, type Unit } from '../indexing/rows.ts';
import type { DayRange } from './named-days.ts';
import { DAYS_AFTER, DAYS_BEFORE, type Evidence } from './ranking.ts';

const BY_KEYWORD = 100;
const BY_VECTOR = 100;
const BY_DATE = 60;
const CHUNKS_SCORED = 40;
const CHUNKS_READ = 3;

/** The lines around this many of the best hits are read too. */
const WITH_NEIGHBOURS = 20;
const WITH_EXCHANGES = 5;
const MAX_UNITS = 1000;

export interface Wanted {
  terms: WeightedTerms;
  vector: Float32Array | undefined;
  days: DayRange[];
  /** An SQL condition on the lines table. */
  filter: string | undefined;
}

/** Asks LanceDB for every line that could rank. */
export async function findCandidates(
  { lines, vectors }: MemoryIndex,
  { terms, vector, days, filter }: Wanted,
): Promise<Evidence> {
  const within = (...conditions: (string | undefined)[]) =>
    conditions
      .filter(Boolean)
      .map((sql) => `(${sql})`)
      .join(' AND ');
  const dated = days
    .map(({ first, last }) => `day BETWEEN ${first - DAYS_BEFORE} AND ${last + DAYS_AFTER}`)
    .join(' OR ');
  const exactly = days.map(({ first, last }) => `day BETWEEN ${first} AND ${last}`).join(' OR ');
  const hasTerms = terms.length > 0;

  const [matched, matchedOnDays, onDays, chunks, similarity] = await Promise.all([
    hasTerms ? lines.matchUnits(terms, filter, BY_KEYWORD) : [],
    hasTerms && dated ? lines.matchUnits(terms, within(filter, dated), BY_DATE) : [],
    exactly ? lines.units(within(filter, exactly), BY_DATE) : [],
    hasTerms ? lines.matchChunks(terms, filter, CHUNKS_SCORED) : new Map<string, number>(),
    vector && vectors ? vectors.nearest(vector, BY_VECTOR) : new Map<string, number>(),
  ]);
  const units = new Map<string, Unit>(
    [...onDays, ...matched, ...matchedOnDays].map((unit) => [unit.id, unit]),
  );

  const best = [...matched.slice(0, WITH_NEIGHBOURS), ...matchedOnDays.slice(0, WITH_NEIGHBOURS / 2)];
  const around = best.flatMap((hit) => [-2, -1, 1, 2].map((offset) => neighbourId(hit, offset)));
  const known = new Set([...units.values()].map(({ hash }) => hash));
  const more = [
    among(
      'id',
      around.filter((id) => !units.has(id)),
    ),
    ...matched
      .filter(({ source }) => conversationOf(source))
      .slice(0, WITH_EXCHANGES)
      .map(exchangesAround),
    among('chunk', [...chunks.keys()].slice(0, CHUNKS_READ)),
    among(
      'hash',
      [...similarity.keys()].filter((hash) => !known.has(hash)),
    ),
  ];
  // This query scans the whole table, so all the remaining conditions are combined into it.
  for (const unit of await lines.units(within(filter, more.join(' OR ')), MAX_UNITS))
    units.set(unit.id, unit);

  const keyword = new Map([...matched, ...matchedOnDays].map(({ id, score }) => [id, score]));
  const hasEverySimilarity = similarity.size < BY_VECTOR;
  return { units: [...units.values()], keyword, chunks, similarity, hasEverySimilarity, days };
}

/** An SQL condition for the first lines of the exchanges around a hit, on the same day. */
function exchangesAround({ source, day }: Unit): string {
  return `(${among('source', nearbyExchanges(source))} AND day = ${day} AND place < 2)`;
}
