import type { EmbedderState } from './embedder.ts';
import { mayBeEnglish } from './english.ts';

/** One search scores no more texts than this, which is also what the paid services count as one query. */
const MAX_RERANKED = 100;

/** A query or a text is scored on its first characters. A pair then fits the 512 tokens of a small model. */
const MAX_RERANKED_CHARS = 800;

/** For each text, from 0 (it has nothing to do with the query) to 1. Undefined for a text that was not scored. */
export type Scores = (number | undefined)[];

export interface RerankOptions {
  /** The user whose search it is. Users take turns at a model that they share. */
  owner: string;
  /** An abort ends the work at once, and the scores made so far are returned. */
  signal: AbortSignal;
}

/** A cross-encoder: it reads a query and a text together, and says how well the text answers it. */
export interface Reranker {
  id: string;
  profile: RerankerProfile;
  /** A reranker with a price is called only through `meteredReranker`. */
  usdPerSearch: number;
  state(): EmbedderState;
  /** Resolves when `rerank` can give scores. It starts a download if one is needed. */
  ready(): Promise<void>;
  /**
   * Scores the texts, the first ones first. It never waits for a model to load, and passes over a query or a text
   * in a language that the model does not know. It throws, in words for an operator, if a service fails.
   */
  rerank(query: string, texts: string[], options: RerankOptions): Promise<Scores>;
  close?(): Promise<void>;
}

export interface RerankerProfile {
  languages: 'english' | 'many';
}

const MULTILINGUAL = /multilingual|mmarco/i;
const ENGLISH = /ms-?marco|english|-en\b|mxbai-rerank-\w+-v1|modernbert/i;

export function rerankerProfileOf(model: string): RerankerProfile {
  return { languages: ENGLISH.test(model) && !MULTILINGUAL.test(model) ? 'english' : 'many' };
}

export function knows({ languages }: RerankerProfile, text: string): boolean {
  return languages === 'many' || mayBeEnglish(text);
}

/** Turns a logit into a score from 0 to 1. */
export const squash = (logit: number) => 1 / (1 + Math.exp(-logit));

/** Gives `score` only what the model can read, within the limits, and puts each score in its text's place. */
export function withinLimits(profile: RerankerProfile, score: Reranker['rerank']): Reranker['rerank'] {
  // A cut may leave half of a surrogate pair, which a service would refuse.
  const cut = (text: string) => text.slice(0, MAX_RERANKED_CHARS).replace(/[\ud800-\udbff]$/, '');
  return async (query, texts, options) => {
    const scores: Scores = texts.map(() => undefined);
    const readable = texts
      .slice(0, MAX_RERANKED)
      .map((text, place) => ({ text: cut(text), place }))
      .filter(({ text }) => text.trim() !== '' && knows(profile, text));
    if (options.signal.aborted || readable.length === 0 || !knows(profile, cut(query))) return scores;

    const given = readable.map(({ text }) => text);
    const made = await score(cut(query), given, options);
    for (const [index, { place }] of readable.entries()) scores[place] = made[index];
    return scores;
  };
}
