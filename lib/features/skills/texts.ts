import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { WORKSPACE_ROOT } from '../../core/workspace/aliases.ts';
import { decodeText } from '../../text/text.ts';
import { readCatalog } from './catalog.ts';
import type { ShelfContext } from './shelves.ts';

const CONCURRENCY = 16;

const texts = new LRUCache<string, string>({
  maxSize: 8_000_000,
  sizeCalculation: (text, key) => text.length + key.length,
});

/** The text of each of an agent's skills, with its folder in place of `{baseDir}`. A labelled skill is broken. */
export async function skillTexts(context: ShelfContext & AgentContext): Promise<string[]> {
  const { user } = context;
  const agent = (await requireAgent(user, context.agent)).value;
  const skills = (await readCatalog(context, agent)).filter(({ status }) => status !== 'broken');
  return pMap(
    skills,
    async ({ shelf, path, location, stamp }) => {
      const key = user.cacheKey(agent.id, agent.generation, location, stamp);
      const text =
        texts.get(key) ?? decodeText((await shelf.read(path))?.body ?? Buffer.alloc(0))?.text ?? '';
      texts.set(key, text);
      return text.replaceAll('{baseDir}', () => `${WORKSPACE_ROOT}/${posix.dirname(location)}`);
    },
    { concurrency: CONCURRENCY },
  );
}
