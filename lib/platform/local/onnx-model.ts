import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DAY } from '../clock.ts';
import type { EmbedderState } from '../embedder.ts';
import type { Environment } from '../environment.ts';
import { messageOf } from '../fault.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { YOUNG_HEAP_MB } from '../threads.ts';
import { type Download, modelFiles, Unobtainable } from './model-files.ts';
import { onnxRuntime } from './onnx-runtime.ts';

/** A text to embed, or a query and a text to score. */
export type ModelInput = [text: string] | [query: string, text: string];

export interface ModelSpec {
  /** A Hugging Face id, or the path of a folder. */
  model: string;
  /** The files that may hold the weights, the best first. 8-bit ones are a quarter of the size and twice as fast. */
  weights: string[];
  purpose: 'embedding' | 'reranking';
  /** How the model's output becomes the answer: its tokens' vectors are pooled, or its logits are taken. */
  output: 'mean' | 'first' | 'logits';
  /** The sentence that tells the operator what search does without the model. */
  without: string;
  /** How long to wait before another try, after this many failures in a row. */
  retryMs(failures: number): number;
}

export interface OnnxModel {
  state(): EmbedderState;
  ready(): Promise<void>;
  /** Inputs are run one at a time, in the order given. */
  run(input: ModelInput): Promise<Float32Array>;
  close(): Promise<void>;
}

/** An ONNX model in a thread of its own. Nothing is fetched or loaded until it is first needed. */
export function onnxModel(
  spec: ModelSpec,
  environment: Environment,
  report?: (line: string) => void,
): OnnxModel {
  const closing = new AbortController();
  const inTurn = oneAtATime();
  let state: EmbedderState = { state: 'idle' };
  let loading: Promise<Worker> | undefined;
  let failures = 0;
  let retryAt = 0;
  let reported: string | undefined;

  const downloadOf = (what: string): Download => {
    let shown = -1;
    const onProgress = (progress: number) => {
      if (Math.floor(progress * 5) > shown) report?.(`Downloading ${what}: ${Math.floor(progress * 100)}%`);
      shown = Math.max(shown, Math.floor(progress * 5));
      state = { state: 'loading', progress };
    };
    return { signal: closing.signal, onProgress };
  };

  const fail = (cause: unknown) => {
    const problem = `The ${spec.purpose} model ${spec.model} cannot be used: ${messageOf(cause).split('\n')[0]}.`;
    if (!closing.signal.aborted && problem !== reported) report?.(`${problem} ${spec.without}`);
    reported = problem;
    state = { state: 'failed', problem };
    retryAt = Date.now() + (cause instanceof Unobtainable ? DAY : spec.retryMs(++failures));
    return new Error(problem, { cause });
  };

  const load = async () => {
    state = { state: 'loading' };
    const files = await modelFiles(spec, environment, downloadOf(spec.model));
    const runtime = await onnxRuntime(environment, downloadOf('ONNX Runtime'));
    const worker = await startWorker({ ...files, runtime, output: spec.output });
    state = { state: 'ready' };
    [failures, reported] = [0, undefined];
    return worker.on('error', fail);
  };

  const workerWhenReady = () => {
    if (closing.signal.aborted) return Promise.reject(new Error(`The ${spec.purpose} model is closed.`));
    if (state.state === 'failed' && Date.now() > retryAt) loading = undefined;
    else if (state.state === 'failed') return Promise.reject(new Error(state.problem));
    loading ??= load().catch((cause: unknown) => Promise.reject(fail(cause)));
    return loading;
  };

  return {
    state: () => state,
    ready: async () => void (await workerWhenReady()),
    run: (input) =>
      inTurn(async () => {
        const worker = await workerWhenReady();
        worker.postMessage(input);
        const [output] = await once(worker, 'message');
        return output;
      }),
    async close() {
      closing.abort();
      const worker = await loading?.catch(() => undefined);
      await inTurn(async () => worker?.terminate());
    },
  };
}

async function startWorker(workerData: object): Promise<Worker> {
  // The runtime reports usage to its maker unless told not to, and reads the whole process's environment.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const worker = new Worker(new URL('./onnx-worker.js', import.meta.url), {
    workerData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
  });
  await once(worker, 'message');
  return worker;
}
