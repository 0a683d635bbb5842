// Runs the embedding model off the main thread. Plain JavaScript, as Node starts it from this file.
import { readFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { InferenceSession, Tensor } from 'onnxruntime-node';

/** Small sentence models are trained on texts of no more tokens than this. */
const MAX_TOKENS = 256;

/** @type {import('./model-files.ts').ModelFiles & { pooling: 'mean' | 'first' }} */
const { tokenizer: vocabulary, tokenizerConfig, weights, pooling } = workerData;

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const tokenizer = new Tokenizer(readJson(vocabulary), readJson(tokenizerConfig));
// One thread leaves the rest of the machine to the conversation.
const session = await InferenceSession.create(weights, { intraOpNumThreads: 1 });

/**
 * Embeds one text at a time. That needs no padding, and with 8-bit weights a text's vector would otherwise
 * depend on the rest of its batch.
 * @param {string} text
 */
async function embed(text) {
  /** @type {number[]} */
  const all = tokenizer.encode(text).ids;
  const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;

  /** @type {Record<string, number[]>} */
  const inputs = { input_ids: ids, attention_mask: ids.map(() => 1), token_type_ids: ids.map(() => 0) };
  const feeds = session.inputNames.map((name) => [
    name,
    new Tensor('int64', inputs[name] ?? [], [1, ids.length]),
  ]);
  const outputs = await session.run(Object.fromEntries(feeds));
  const { data, dims } = outputs.last_hidden_state ?? Object.values(outputs)[0] ?? { data: [], dims: [] };

  const sum = new Float32Array(dims.at(-1) ?? 0);
  const count = pooling === 'first' ? sum.length : data.length;
  for (let index = 0; index < count; index++) {
    sum[index % sum.length] = (sum[index % sum.length] ?? 0) + Number(data[index]);
  }
  return sum;
}

parentPort?.on('message', async (/** @type {string} */ text) => parentPort?.postMessage(await embed(text)));
parentPort?.postMessage('ready');
