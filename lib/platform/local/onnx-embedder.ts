import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { MINUTE } from '../clock.ts';
import { type Embedder, type EmbedderState, profileOf, toUnitVector } from '../embedder.ts';
import type { Environment } from '../environment.ts';
import { messageOf } from '../fault.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { YOUNG_HEAP_MB } from '../threads.ts';
import { modelFiles } from './model-files.ts';

const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** A model that could not be loaded is not tried again for this long. */
const RETRY_MS = MINUTE;

/** An ONNX sentence model on this machine. Nothing is fetched or loaded until it is first needed. */
export function onnxEmbedder(
  chosen: string | undefined,
  environment: Environment,
  report?: (line: string) => void,
): Embedder {
  const model = chosen ?? DEFAULT_MODEL;
  const profile = profileOf(model);
  const closing = new AbortController();
  const inTurn = oneAtATime();
  let state: EmbedderState = { state: 'idle' };
  let loading: Promise<Worker> | undefined;
  let failedAt = 0;

  const onProgress = (progress: number) => {
    const before = state.state === 'loading' ? (state.progress ?? -1) : -1;
    if (Math.floor(progress * 5) > Math.floor(before * 5))
      report?.(`Downloading ${model}: ${Math.floor(progress * 100)}%`);
    state = { state: 'loading', progress };
  };

  const fail = (cause: unknown) => {
    const problem = `The embedding model ${model} cannot be used: ${messageOf(cause).split('\n')[0]}.`;
    if (!closing.signal.aborted && state.state !== 'failed')
      report?.(`${problem} Search uses keywords only.`);
    state = { state: 'failed', problem };
    failedAt = Date.now();
    return new Error(problem, { cause });
  };

  const load = async () => {
    state = { state: 'loading' };
    const files = await modelFiles(model, environment, { signal: closing.signal, onProgress });
    // The runtime reports usage to its maker unless told not to, and reads the whole process's environment.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const worker = new Worker(new URL('./onnx-worker.js', import.meta.url), {
      workerData: { ...files, pooling: profile.pooling },
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    await once(worker, 'message');
    state = { state: 'ready' };
    return worker.on('error', fail);
  };

  const workerWhenReady = () => {
    if (state.state === 'failed' && Date.now() - failedAt > RETRY_MS) loading = undefined;
    else if (state.state === 'failed') return Promise.reject(new Error(state.problem));
    loading ??= load().catch((cause: unknown) => Promise.reject(fail(cause)));
    return loading;
  };

  const embedOne = async (text: string) => {
    const worker = await workerWhenReady();
    worker.postMessage(text);
    const [vector] = await once(worker, 'message');
    return toUnitVector(vector);
  };

  return {
    id: `local:${model}`,
    profile,
    state: () => state,
    ready: async () => void (await workerWhenReady()),
    async embed(texts, use, signal) {
      const vectors: Float32Array[] = [];
      // Each text takes its own turn, so a query waits for one passage and not for a batch.
      for (const text of texts) {
        signal.throwIfAborted();
        vectors.push(await inTurn(() => embedOne(profile.prefix[use] + text)));
      }
      return vectors;
    },
    async close() {
      closing.abort();
      const worker = await loading?.catch(() => undefined);
      await inTurn(async () => worker?.terminate());
    },
  };
}
