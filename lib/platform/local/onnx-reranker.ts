import { DAY, MINUTE, unlessAborted } from '../clock.ts';
import type { Environment } from '../environment.ts';
import { fairLimit } from '../fair-limit.ts';
import { type Reranker, rerankerProfileOf, squash, withinLimits } from '../reranker.ts';
import { onnxModel } from './onnx-model.ts';

const DEFAULT_MODEL = 'cross-encoder/ms-marco-MiniLM-L6-v2';

/** Sentence Transformers names its 8-bit weights for the processor that they suit. */
const WEIGHTS = [
  'onnx/model_quantized.onnx',
  process.arch === 'arm64' ? 'onnx/model_qint8_arm64.onnx' : 'onnx/model_quint8_avx2.onnx',
  'onnx/model.onnx',
];

/** Search does well without it, so a model that cannot be had is asked for less and less often. */
const retryMs = (failures: number) => Math.min(DAY, 10 * MINUTE * 2 ** (failures - 1));

/** An ONNX cross-encoder on this machine. It has its own thread, so it holds up no embedding. */
export function onnxReranker(
  chosen: string | undefined,
  environment: Environment,
  report?: (line: string) => void,
): Reranker {
  const model = chosen ?? DEFAULT_MODEL;
  const profile = rerankerProfileOf(model);
  const { run, ...lifecycle } = onnxModel(
    {
      model,
      weights: WEIGHTS,
      purpose: 'reranking',
      output: 'logits',
      without: 'Search goes on without it.',
      retryMs,
    },
    environment,
    report,
  );
  // Each text takes its own turn, and a user has one in line at a time, however many searches they make.
  const inTurn = fairLimit({ total: 1, each: 1 });

  const rerank = withinLimits(profile, async (query, texts, { owner, signal }) => {
    const scores: number[] = [];
    if (lifecycle.state().state !== 'ready') {
      // The model's state holds a failure, and the operator is told of it once.
      lifecycle.ready().catch(() => undefined);
      return scores;
    }
    for (const text of texts) {
      const scoring = inTurn(owner, async () => (signal.aborted ? undefined : run([query, text])));
      const logits = await unlessAborted(signal, scoring);
      if (!logits) break;
      scores.push(scoreOf(logits));
    }
    return scores;
  });
  return { ...lifecycle, id: `local:${model}`, profile, usdPerSearch: 0, rerank };
}

/** A model gives one logit, or two: one against the text and one for it. */
function scoreOf(logits: Float32Array): number {
  const [first = Number.NaN, second] = logits;
  const score = squash(second === undefined ? first : second - first);
  if (logits.length <= 2 && !Number.isNaN(score)) return score;
  throw new Error('The reranking model gave no score. It must be a cross-encoder.');
}
