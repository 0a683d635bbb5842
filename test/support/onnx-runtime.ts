import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onnxRuntime } from '../../lib/platform/local/onnx-runtime.ts';

const KEPT = resolve('.onnx');

/** Fetches ONNX Runtime once for this checkout, as the product does. */
export const fetchTestRuntime = () =>
  onnxRuntime({ WAKEFUL_MODEL_CACHE: KEPT }, { signal: new AbortController().signal, onProgress() {} });

/** Makes `folder` a model cache that has the runtime and no model. */
export async function cacheWithRuntime(folder) {
  await fetchTestRuntime();
  symlinkSync(join(KEPT, '.runtime'), join(folder, '.runtime'));
  return folder;
}
