import { type Part, partsOf, prefixHashes, type Request, tokenCounts } from './model-rules.ts';

const LOOKBACK_BLOCKS = 20;
const LIFETIME_MS = { '5m': 5 * 60_000, '1h': 60 * 60_000 };

/** A shorter prefix is not cached, and no error says so. */
function leastTokens(model: string): number {
  if (/haiku-4-5|opus-4-[56]/.test(model)) return 4096;
  return /sonnet-5$|sonnet-4-6|opus-4-8/.test(model) ? 1024 : 512;
}

export type PromptUsage = ReturnType<PromptCache['use']>;

/** The provider's prompt cache: exact prefixes, by model, each with a lifetime. */
export class PromptCache {
  readonly #entries = new Map<string, { lifetimeMs: number; usedAt: number }>();

  /** Reads and writes the cache for a request that starts at `now`, and says how its prompt is billed. */
  use(request: Request, now: number) {
    const parts = partsOf(request);
    const tokens = tokenCounts(parts);
    const upTo = (length: number) => tokens[length] ?? 0;
    const keys = keysOf(request, parts);
    const live = (length: number) => {
      const entry = this.#entries.get(keys[length] ?? '');
      return entry && now - entry.usedAt < entry.lifetimeMs ? entry : undefined;
    };
    const breakpoints = parts
      .flatMap(({ cache_control }, index) =>
        cache_control ? { end: index + 1, lifetimeMs: LIFETIME_MS[cache_control.ttl ?? '5m'] } : [],
      )
      .filter(({ end }) => upTo(end) >= leastTokens(request.model));

    // The breakpoint's own block is the first of those that it looks at.
    const isInReach = (length: number) =>
      breakpoints.some(({ end }) => length <= end && end - length < LOOKBACK_BLOCKS);
    const read = Math.max(
      0,
      keys.findLastIndex((_, length) => isInReach(length) && live(length)),
    );
    const hit = live(read);
    if (hit) hit.usedAt = now;
    for (const { end, lifetimeMs } of breakpoints) {
      // What was only read is not paid for again, so it gets no longer a life than was paid for.
      const paidMs = end > read ? lifetimeMs : (live(end) ?? hit)?.lifetimeMs;
      this.#entries.set(keys[end] ?? '', { lifetimeMs: paidMs ?? 0, usedAt: now });
    }

    const lastHour = breakpoints.findLast(({ lifetimeMs }) => lifetimeMs === LIFETIME_MS['1h']);
    const forAnHour = Math.max(read, lastHour?.end ?? 0);
    const written = Math.max(read, breakpoints.at(-1)?.end ?? 0);
    return {
      cache_read_input_tokens: upTo(read),
      cache_creation_input_tokens: upTo(written) - upTo(read),
      cache_creation: {
        ephemeral_1h_input_tokens: upTo(forAnHour) - upTo(read),
        ephemeral_5m_input_tokens: upTo(written) - upTo(forAnHour),
      },
      input_tokens: upTo(parts.length) - upTo(written),
    };
  }
}

/** The key of every prefix, by its length. A change of `tool_choice` loses only the messages. */
function keysOf({ model, tools, system, tool_choice }: Request, parts: Part[]): string[] {
  return prefixHashes(parts).map((hash, length) =>
    [model, hash, length > tools.length + system.length ? (tool_choice?.type ?? 'auto') : ''].join(),
  );
}
