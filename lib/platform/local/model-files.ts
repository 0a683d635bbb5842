import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { MINUTE, withDeadline } from '../clock.ts';
import type { Environment } from '../environment.ts';

export interface ModelFiles {
  tokenizer: string;
  tokenizerConfig: string;
  weights: string;
}

const MAX_DOWNLOAD_MS = 30 * MINUTE;

/** A server answered, and does not have what is needed. Another try soon would fare no better. */
export class Unobtainable extends Error {}

export interface Download {
  signal: AbortSignal;
  onProgress(share: number): void;
}

export function modelCache({ WAKEFUL_MODEL_CACHE, XDG_CACHE_HOME }: Environment): string {
  return resolve(WAKEFUL_MODEL_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'wakeful/models'));
}

/**
 * Returns the paths of a model's files on this machine. `model` is a Hugging Face id, fetched on first use,
 * or the path of a folder. Of the files that `weights` names, it takes the first that the model has.
 */
export async function modelFiles(
  { model, weights }: { model: string; weights: string[] },
  environment: Environment,
  download: Download,
): Promise<ModelFiles> {
  const folder = isAbsolute(model) ? model : join(modelCache(environment), model);
  const source = `${(environment.HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, '')}/${model}/resolve/main`;

  const obtain = async (names: string[], options: Download) => {
    const present = names.find((name) => existsSync(join(folder, name)));
    if (present) return join(folder, present);
    for (const name of isAbsolute(model) ? [] : names) {
      if (await fetchFile(`${source}/${name}`, join(folder, name), options)) return join(folder, name);
    }
    throw new (isAbsolute(model) ? Error : Unobtainable)(`it has no ${names.join(' or ')}`);
  };

  const quietly = { ...download, onProgress: () => undefined };
  return {
    tokenizer: await obtain(['tokenizer.json'], quietly),
    tokenizerConfig: await obtain(['tokenizer_config.json'], quietly),
    weights: await obtain(weights, download),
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
