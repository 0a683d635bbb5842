import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { MINUTE, withDeadline } from '../clock.ts';
import type { Environment } from '../environment.ts';

export interface ModelFiles {
  tokenizer: string;
  tokenizerConfig: string;
  weights: string;
}

/** The 8-bit weights are a quarter of the size and twice as fast, where a model has them. */
const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx'];
const MAX_DOWNLOAD_MS = 30 * MINUTE;

/** The hub answered, and has no such file. */
export class MissingFile extends Error {}

interface Download {
  signal: AbortSignal;
  onProgress(share: number): void;
}

/**
 * Returns the paths of a model's files on this machine. `model` is a Hugging Face id, fetched on first use,
 * or the path of a folder.
 */
export async function modelFiles(
  model: string,
  environment: Environment,
  download: Download,
): Promise<ModelFiles> {
  const cache =
    environment.WAKEFUL_MODEL_CACHE ||
    join(environment.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wakeful/models');
  const folder = isAbsolute(model) ? model : join(cache, model);
  const source = `${(environment.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')}/${model}/resolve/main`;

  const obtain = async (names: string[], options: Download) => {
    const present = names.find((name) => existsSync(join(folder, name)));
    if (present) return join(folder, present);
    for (const name of isAbsolute(model) ? [] : names) {
      if (await fetchFile(`${source}/${name}`, join(folder, name), options)) return join(folder, name);
    }
    throw new (isAbsolute(model) ? Error : MissingFile)(`it has no ${names.join(' or ')}`);
  };

  const quietly = { ...download, onProgress: () => undefined };
  return {
    tokenizer: await obtain(['tokenizer.json'], quietly),
    tokenizerConfig: await obtain(['tokenizer_config.json'], quietly),
    weights: await obtain(WEIGHTS, download),
  };
}

/** Downloads a file, which is never seen half written. Returns false if the server has no such file. */
function fetchFile(url: string, file: string, { signal: closing, onProgress }: Download): Promise<boolean> {
  return withDeadline(closing, MAX_DOWNLOAD_MS, async (signal) => {
    const response = await fetch(url, { signal }).catch((cause: unknown) => {
      throw new Error(`${new URL(url).host} did not answer`, { cause });
    });
    if (response.status === 404) return false;
    if (!response.ok || !response.body) throw new Error(`${new URL(url).host} answered ${response.status}`);

    const total = Number(response.headers.get('content-length'));
    async function* counted(body: AsyncIterable<Uint8Array>) {
      let received = 0;
      for await (const chunk of body) {
        received += chunk.length;
        onProgress(total > 0 ? Math.min(1, received / total) : 0);
        yield chunk;
      }
    }

    const staged = `${file}.${process.pid}`;
    await mkdir(dirname(file), { recursive: true });
    try {
      await writeFile(staged, counted(response.body), { flush: true });
      await rename(staged, file);
    } finally {
      await rm(staged, { force: true });
    }
    return true;
  });
}
