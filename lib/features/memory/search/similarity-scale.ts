import { MINUTE, withDeadline } from '../../../platform/clock.ts';
import type { Embedder } from '../../../platform/embedder.ts';

/** What one embedder's cosines mean. Models differ widely: unrelated texts score 0 with one and 0.8 with another. */
export interface SimilarityScale {
  /** The usual cosine of a message and a line that have nothing to do with each other. */
  unrelated: number;
  /** A line at least this similar to a message is about the same thing. */
  close: number;
  /** The model was measured on labelled data, and was not calibrated here. */
  isMeasured?: boolean;
}

/** Made-up messages, each with a note that bears on it and on none of the others. */
export const PROBES = [
  ['When is my flight to Madrid?', 'My flight to Madrid leaves on Friday at nine.'],
  ['Who repaired our roof?', 'A builder called Stan repaired our roof in April.'],
  ['What does my daughter like to eat?', 'My daughter would eat fish every day.'],
  ['I need to pay the electricity bill.', 'The electricity bill is taken monthly.'],
  ['How did your job interview go?', 'She was offered a job after one interview.'],
  ['Where are my reading glasses?', 'Spare glasses are kept in the desk drawer.'],
  ['My knee hurts after running.', 'A physiotherapist gave me knee exercises for running.'],
  ['Which novel has the book club picked?', 'Book club chose a novel about a lighthouse.'],
] as const;

/** A close line is this share of the way from the unrelated probes to the related ones. */
const CLOSE_SHARE = 0.55;

/** It is also this many standard deviations above the unrelated ones, for a model that hardly tells them apart. */
const CLOSE_DEVIATIONS = 3;

/** The least span of a scale. Differences smaller than this are rounding. */
const LEAST_SPAN = 0.001;

/** From this many lines, the least similar of a query's nearest shows what is ordinary in this memory. */
export const ENOUGH_NEAREST = 20;

/** A close line stands this share of the scale's span above that one. */
const STANDS_OUT = 0.25;

const calibrated = new WeakMap<Embedder, Promise<SimilarityScale>>();

/** The scale of a measured model is in its profile. Any other is calibrated on the probes, once in a process. */
export function scaleOf(embedder: Embedder): Promise<SimilarityScale> {
  const { relevant } = embedder.profile;
  if (relevant !== undefined) return Promise.resolve({ unrelated: 0, close: relevant, isMeasured: true });
  const known = calibrated.get(embedder);
  if (known) return known;
  const made = withDeadline(new AbortController().signal, MINUTE, (signal) => calibrate(embedder, signal));
  calibrated.set(embedder, made);
  made.catch(() => calibrated.delete(embedder));
  return made;
}

async function calibrate(embedder: Embedder, signal: AbortSignal): Promise<SimilarityScale> {
  const textsOf = (side: 0 | 1) => PROBES.map((pair) => pair[side]);
  const [messages, notes] = await Promise.all([
    embedder.embed(textsOf(0), 'query', signal),
    embedder.embed(textsOf(1), 'passage', signal),
  ]);
  const cosines = messages.map((message) => notes.map((note) => dot(message, note)));
  const related = mean(cosines.flatMap((row, at) => row[at] ?? []));
  const others = cosines.flatMap((row, at) => row.filter((_, other) => other !== at));
  const unrelated = mean(others);
  const deviation = Math.sqrt(mean(others.map((cosine) => (cosine - unrelated) ** 2)));
  const span = Math.max(CLOSE_SHARE * (related - unrelated), CLOSE_DEVIATIONS * deviation, LEAST_SPAN);
  return { unrelated, close: unrelated + span };
}

/**
 * Raises a calibrated scale for a query that is near to everything. The probes are English, and a model may find
 * all lines of another language alike.
 */
export function raisedFor(scale: SimilarityScale, nearest: number[]): SimilarityScale {
  if (scale.isMeasured || nearest.length <= ENOUGH_NEAREST) return scale;
  const least = Math.min(...nearest) + STANDS_OUT * (scale.close - scale.unrelated);
  const rise = Math.max(0, least - scale.close);
  return { unrelated: scale.unrelated + rise, close: scale.close + rise };
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const dot = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);
