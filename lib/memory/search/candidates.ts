import { among } from '../index/lance.ts';
import type { WeightedTerms } from '../index/lines-table.ts';
import type { MemoryIndex } from '../index/memory-index.ts';
import { neighbourId, type Unit } from '../index/rows.ts';
import type { DayRange } from './named-days.ts';
import { DAYS_AFTER, DAYS_BEFORE, type Evidence } from './ranking.ts';

const BY_KEYWORD = 120;
const BY_VECTOR = 120;
const BY_DATE = 60;
const CHUNKS_SCORED = 40;
const CHUNKS_READ = 3;

/** The lines around this many of the best hits are read too. */
const WITH_NEIGHBOURS = 20;
const MAX_UNITS = 1000;

export interface Wanted {
  terms: WeightedTerms;
  vector: Float32Array | undefined;
  days: DayRange[];
  /** SQL on the lines table. */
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
  const read = async (condition: string) => {
    for (const unit of await lines.units(within(filter, condition), MAX_UNITS)) units.set(unit.id, unit);
  };
  const around = (hits: Unit[]) =>
    hits
      .flatMap((hit) => [-2, -1, 1, 2].map((offset) => neighbourId(hit, offset)))
      .filter((id) => !units.has(id));

  const best = [...matched.slice(0, WITH_NEIGHBOURS), ...matchedOnDays.slice(0, WITH_NEIGHBOURS / 2)];
  const bestChunks = [...chunks.keys()].slice(0, CHUNKS_READ);
  if (chunks.size + similarity.size + best.length > 0) {
    await read(
      [among('id', around(best)), among('chunk', bestChunks), among('hash', similarity.keys())].join(' OR '),
    );
  }
  const nearest = new Set([...similarity.keys()].slice(0, WITH_NEIGHBOURS / 2));
  const beside = around([...units.values()].filter(({ hash }) => nearest.has(hash)));
  if (beside.length > 0) await read(among('id', beside));

  const keyword = new Map([...matched, ...matchedOnDays].map(({ id, score }) => [id, score]));
  return { units: [...units.values()], keyword, chunks, similarity, days };
}
