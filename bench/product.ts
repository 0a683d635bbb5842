import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { FEATURES } from '../lib/app.ts';
import { createApp } from '../lib/core/create-app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { Workspace } from '../lib/core/workspace/workspace.ts';
import { createServer } from '../lib/http/server.ts';
import { offlineModel } from '../lib/model/offline.ts';
import { HOUR, realClock } from '../lib/platform/clock.ts';
import type { Embedder } from '../lib/platform/embedder.ts';
import type { Environment } from '../lib/platform/environment.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { openLocalPlatform } from '../lib/platform/local/local-platform.ts';
import { userScope } from '../lib/platform/user-scope.ts';

const Status = z.object({ pending: z.number(), problems: z.array(z.string()), lines: z.number() });

/** The product in this process, on a new data folder, with one user. */
export async function startProduct(environment: Environment, wrap = (embedder?: Embedder) => embedder) {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const local = openLocalPlatform({
    home,
    clock: realClock,
    environment,
    report: console.error,
    log: () => undefined,
  });
  const platform = { ...local, embedder: wrap(local.embedder) };
  local.queue.consume(createApp(platform, readSettings({}), FEATURES).worker(offlineModel));
  const api = await createServer(platform, FEATURES, {
    maxHoldMs: HOUR,
    settings: readSettings({ WAKEFUL_RATE_LIMIT: 'off' }),
  });
  const headers = {
    authorization: `Bearer ${await signLocalToken(home, 'bench', 1)}`,
    'content-type': 'application/json',
  };

  const call = async (method: string, path: string, body?: string): Promise<unknown> => {
    const response = await api.request(`/v1/agents${path}`, { method, headers, body });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  return {
    call,
    workspace: (agent: string) => new Workspace(userScope(platform, 'bench'), agent),

    /** Makes an agent of these files, and waits until they are indexed. Returns the number of lines. */
    async load(agent: string, files: Record<string, string>): Promise<number> {
      await call('POST', '', JSON.stringify({ id: agent }));
      for (const [path, text] of Object.entries(files)) await call('PUT', `/${agent}/files/${path}`, text);
      for (;;) {
        const { pending, problems, lines } = Status.parse(await call('GET', `/${agent}/memory/status`));
        if (problems.length > 0) throw new Error(problems.join('\n'));
        if (pending === 0) return lines;
        await local.queue.idle();
      }
    },

    async close() {
      await local.close();
      rmSync(home, { recursive: true });
    },
  };
}

/** Embeds each query once, however often it is asked. */
export function rememberingQueries(embedder?: Embedder): Embedder | undefined {
  const known = new Map<string, Float32Array[]>();
  return (
    embedder && {
      ...embedder,
      async embed(texts, use, signal) {
        if (use !== 'query') return embedder.embed(texts, use, signal);
        const vectors = known.get(texts.join()) ?? (await embedder.embed(texts, use, signal));
        known.set(texts.join(), vectors);
        return vectors;
      },
    }
  );
}
