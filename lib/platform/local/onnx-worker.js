// Runs an embedding or reranking model off the main thread. Plain JavaScript, as Node starts it from this file.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';

/** Small models are trained on texts, and on pairs of texts, of no more tokens than this. */
const MAX_TOKENS = { text: 256, pair: 512 };

/** @type {import('./model-files.ts').ModelFiles & Pick<import('./onnx-model.ts').ModelSpec, 'output'> & { runtime: string }} */
const { tokenizer: vocabulary, tokenizerConfig, weights, output, runtime } = workerData;

/** @type {typeof import('onnxruntime-common')} */
const { InferenceSession, Tensor } = createRequire(import.meta.url)(runtime);

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const tokenizer = new Tokenizer(readJson(vocabulary), readJson(tokenizerConfig));
// One thread leaves the rest of the machine to the conversation.
const session = await InferenceSession.create(weights, { intraOpNumThreads: 1 });

/**
 * Runs one input at a time. That needs no padding, and with 8-bit weights an answer would otherwise
 * depend on the rest of its batch.
 * @param {import('./onnx-model.ts').ModelInput} input
 */
async function run([text, second]) {
  const encoded = tokenizer.encode(text, { text_pair: second, return_token_type_ids: true });
  const most = second === undefined ? MAX_TOKENS.text : MAX_TOKENS.pair;
  /** @param {number[]} all */
  const cut = (all) => (all.length > most ? [...all.slice(0, most - 1), ...all.slice(-1)] : all);
  const ids = cut(encoded.ids);

  /** @type {Record<string, number[]>} */
  const inputs = {
    input_ids: ids,
    attention_mask: ids.map(() => 1),
    token_type_ids: cut(encoded.token_type_ids ?? ids.map(() => 0)),
  };
  const feeds = session.inputNames.map((name) => [
    name,
    new Tensor('int64', inputs[name] ?? [], [1, ids.length]),
  ]);
  const outputs = await session.run(Object.fromEntries(feeds));
  const named = output === 'logits' ? outputs.logits : outputs.last_hidden_state;
  const { data, dims } = named ?? Object.values(outputs)[0] ?? { data: [], dims: [] };

  const sum = new Float32Array(dims.at(-1) ?? 0);
  const count = output === 'first' ? sum.length : data.length;
  for (let index = 0; index < count; index++) {
    sum[index % sum.length] = (sum[index % sum.length] ?? 0) + Number(data[index]);
  }
  return sum;
}

parentPort?.on('message', async (input) => parentPort?.postMessage(await run(input)));
parentPort?.postMessage('ready');
