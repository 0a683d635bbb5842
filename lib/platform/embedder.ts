/** `progress` runs from 0 to 1 while a model is being downloaded. */
export type EmbedderState =
  | { state: 'idle' | 'ready' }
  | { state: 'loading'; progress?: number }
  | { state: 'failed'; problem: string };

export interface Embedder {
  /** Identifies the model. Vectors made under different ids cannot be compared. */
  id: string;
  profile: ModelProfile;
  state(): EmbedderState;
  /** Resolves when `embed` can answer promptly. It starts a download if one is needed. */
  ready(): Promise<void>;
  /**
   * Returns a unit vector for each text, in order. The message of any error that it throws may be shown to the user.
   */
  embed(texts: string[], use: 'query' | 'passage', signal: AbortSignal): Promise<Float32Array[]>;
  close?(): Promise<void>;
}

export interface ModelProfile {
  /** If true, text in a script other than Latin is not embedded, because its vectors would be noise. */
  latinOnly: boolean;
  /** The share of a line's score that comes from its vector. */
  weight: number;
  /** A line at least this similar to a message is relevant to it. Without it, search calibrates the model. */
  relevant?: number;
  pooling: 'mean' | 'first';
  prefix: { query: string; passage: string };
}

/** The profile of a model that has not been measured. */
const UNMEASURED: ModelProfile = {
  latinOnly: false,
  weight: 0.7,
  pooling: 'mean',
  prefix: { query: '', passage: '' },
};

const KNOWN: [RegExp, Partial<ModelProfile>][] = [
  [/all-minilm|all-mpnet|multi-qa-minilm/i, { latinOnly: true, weight: 0.4, relevant: 0.45 }],
  [/-en\b|nomic-embed-text|mxbai|(^|\/)e5-/i, { latinOnly: true }],
  [/bge-/i, { pooling: 'first' }],
  [/e5-/i, { prefix: { query: 'query: ', passage: 'passage: ' } }],
];

export function profileOf(model: string): ModelProfile {
  return Object.assign(
    {},
    UNMEASURED,
    ...KNOWN.filter(([name]) => name.test(model)).map(([, known]) => known),
  );
}

export function toUnitVector(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  if (!Number.isFinite(length) || vector.length === 0)
    throw new Error('The embedder gave a vector that is not numbers.');
  return length === 0 ? vector : vector.map((value) => value / length);
}

/** An embedder behind a network call, which has nothing to load. */
export function remoteEmbedder(
  id: string,
  model: string,
  request: (texts: string[], use: 'query' | 'passage', signal: AbortSignal) => Promise<number[][]>,
): Embedder {
  const profile = profileOf(model);
  return {
    id,
    profile,
    state: () => ({ state: 'ready' }),
    ready: async () => undefined,
    async embed(texts, use, signal) {
      const vectors = await request(
        texts.map((text) => profile.prefix[use] + text),
        use,
        signal,
      );
      if (vectors.length === texts.length) return vectors.map(toUnitVector);
      throw new Error(`The embedder gave ${vectors.length} vectors for ${texts.length} texts.`);
    },
  };
}
