import { createHash } from 'node:crypto';
import { z } from 'zod';

const cache_control = z
  .strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() })
  .optional();
const words = z.string().regex(/\S/, 'text content blocks must contain non-whitespace text');

const Text = z.strictObject({
  type: z.literal('text'),
  text: words,
  citations: z.null().optional(),
  cache_control,
});
const source = (types: string[], maxChars: number) =>
  z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(types),
    data: z.string().min(1).max(maxChars),
  });
const Image = z.strictObject({
  type: z.literal('image'),
  source: source(['image/jpeg', 'image/png', 'image/gif', 'image/webp'], 5_000_000),
  cache_control,
});
const Block = z.discriminatedUnion('type', [
  Text,
  Image,
  z.strictObject({
    type: z.literal('document'),
    source: source(['application/pdf'], 32_000_000),
    cache_control,
  }),
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({
    type: z.literal('tool_use'),
    id: z.string().regex(/^[\w-]+$/),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
    caller: z.object({ type: z.literal('direct') }).optional(),
    cache_control,
  }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.union([words, z.array(z.discriminatedUnion('type', [Text, Image])).min(1)]),
    is_error: z.boolean().optional(),
    cache_control,
  }),
]);
export type Block = z.infer<typeof Block>;

const JsonSchema: z.ZodType = z.lazy(() =>
  z.strictObject({
    type: z.union([z.string(), z.array(z.string())]).optional(),
    description: z.string().optional(),
    enum: z.array(z.unknown()).optional(),
    properties: z.record(z.string(), JsonSchema).optional(),
    required: z.array(z.string()).optional(),
    additionalProperties: z.literal(false).optional(),
    items: JsonSchema.optional(),
    anyOf: z.array(JsonSchema).optional(),
  }),
);

/** Strict, so `temperature`, `top_p`, `top_k`, a thinking budget and a forced tool are all refused. */
export const Request = z.strictObject({
  model: z.string().regex(/^(\w+\.anthropic\.)?claude-/),
  max_tokens: z.number().int().min(1).max(128_000),
  stream: z.literal(true),
  system: z.array(Text).default([]),
  tools: z
    .array(
      z.strictObject({
        name: z.string().regex(/^[\w-]{1,64}$/),
        description: z.string(),
        input_schema: JsonSchema,
        cache_control,
      }),
    )
    .default([]),
  tool_choice: z.strictObject({ type: z.enum(['auto', 'none']) }).optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
      format: z.strictObject({ type: z.literal('json_schema'), schema: JsonSchema }).optional(),
    })
    .optional(),
  messages: z
    .array(z.strictObject({ role: z.enum(['user', 'assistant']), content: z.array(Block).min(1) }))
    .min(1),
});
export type Request = z.infer<typeof Request>;

export type Part = { role?: string; type?: string; cache_control?: z.infer<typeof cache_control> };

/** A request as the cache sees it: tools, system, then each block of the messages. */
export function partsOf({ tools, system, messages }: Request): Part[] {
  return [
    ...tools,
    ...system,
    ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
  ];
}

export function withoutBreakpoint({ cache_control: _, ...part }: Part): Part {
  return part;
}

/** The hash of every prefix: `hashes[n]` covers the first `n` parts. */
export function prefixHashes(parts: Part[], counts: (part: Part) => boolean = () => true): string[] {
  const hashes = [''];
  for (const part of parts) {
    const before = hashes.at(-1) ?? '';
    hashes.push(
      counts(part)
        ? createHash('md5')
            .update(before + JSON.stringify(withoutBreakpoint(part)))
            .digest('hex')
        : before,
    );
  }
  return hashes;
}

const isSigned = (part: Part) => part.type !== 'thinking';
const thinkingOf = ({ messages }: Request) =>
  messages.flatMap(({ content }) => content.filter((block) => block.type === 'thinking'));

/** Binds a thinking block to all that precedes it, and names the block before it. */
export function sign(
  request: Request,
  id: string,
  previous = thinkingOf(request).at(-1)?.signature.split('.')[0] ?? 'none',
): string {
  return `${id}.${previous}.${prefixHashes(partsOf(request), isSigned).at(-1)}`;
}

/** Why the real API would answer 400, if it would. `paused` holds the signatures of paused turns. */
export function objection(request: Request, paused: Set<string>): string | undefined {
  const { messages } = request;
  const last = messages.at(-1);
  const lifetimes = partsOf(request).flatMap((part) =>
    part.cache_control ? (part.cache_control.ttl ?? '5m') : [],
  );
  if (lifetimes.length > 4) return 'A maximum of 4 blocks with cache_control may be provided.';
  if (lifetimes.includes('5m') && lifetimes.indexOf('5m') < lifetimes.lastIndexOf('1h')) {
    return "A ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.";
  }
  if (messages.some(({ role, content }) => role === 'assistant' && content.at(-1)?.type === 'thinking')) {
    return 'The final block in an assistant message cannot be thinking.';
  }
  if (last?.role === 'assistant' && !paused.has(thinkingOf(request).at(-1)?.signature ?? '')) {
    return 'This model does not support assistant message prefill.';
  }
  return unpaired(request) ?? unbound(request) ?? badMedia(request);
}

const SIGNATURES = {
  'image/jpeg': '/9j/',
  'image/png': 'iVBORw0K',
  'image/gif': 'R0lGOD',
  'image/webp': 'UklGR',
  'application/pdf': '',
};

/** The pictures and PDFs among some blocks, those inside tool results included. */
export function mediaIn(parts: unknown[]): { media_type: keyof typeof SIGNATURES; data: string }[] {
  return parts
    .map(Object)
    .flatMap(({ source, content }) => source ?? (Array.isArray(content) ? mediaIn(content) : []));
}

const pagesIn = (parts: unknown[]) =>
  mediaIn(parts).reduce((sum, { data }) => sum + (atob(data).match(/\/Type \/Page\b/g)?.length ?? 1), 0);

const CHARS_PER_TOKEN = 2.5;
const TOKENS_A_PAGE = 2500;

/** The tokens in every prefix: `counts[n]` covers the first `n` parts. */
export function tokenCounts(parts: unknown[]): number[] {
  const counted = (key: string, value: unknown) =>
    key === 'cache_control' || key === 'source' ? undefined : value;
  let [chars, pages] = [0, 0];
  const counts = parts.map((part) => {
    chars += JSON.stringify(part, counted)?.length ?? 0;
    pages += pagesIn([part]);
    return Math.ceil(chars / CHARS_PER_TOKEN) + pages * TOKENS_A_PAGE;
  });
  return [0, ...counts];
}

export const tokensIn = (parts: unknown[]) => tokenCounts(parts).at(-1) ?? 0;

function badMedia({ messages }: Request): string | undefined {
  const media = mediaIn(messages);
  if (media.some(({ media_type, data }) => !data.startsWith(SIGNATURES[media_type])))
    return 'Image does not match the provided media type.';
  if (media.reduce((sum, { data }) => sum + data.length, 0) > 32_000_000)
    return 'Request exceeds the maximum size.';
  return pagesIn(messages) > 100 ? 'Too much media: at most 100 images and PDF pages.' : undefined;
}

function unpaired({ messages }: Request): string | undefined {
  const ids = messages.flatMap(({ content }) =>
    content.flatMap((block) => (block.type === 'tool_use' ? [block.id] : [])),
  );
  if (new Set(ids).size < ids.length) return 'tool_use ids must be unique.';
  for (let index = 0; index <= messages.length; index++) {
    const calls =
      messages[index - 1]?.content.flatMap((block) => (block.type === 'tool_use' ? [block.id] : [])) ?? [];
    const content = messages[index]?.content ?? [];
    const results = content.flatMap((block) => (block.type === 'tool_result' ? [block.tool_use_id] : []));
    const resultsLead = content.slice(0, results.length).every(({ type }) => type === 'tool_result');
    if (!resultsLead || String(calls.toSorted()) !== String(results.toSorted())) {
      return `messages.${index}: each tool_use needs one tool_result at the start of the next message.`;
    }
  }
  return undefined;
}

function unbound(request: Request): string | undefined {
  const parts = partsOf(request);
  const hashes = prefixHashes(parts, isSigned);
  const places = parts.flatMap((part, index) => (isSigned(part) ? [] : [index]));
  let before: string | undefined;
  for (const [index, { signature }] of thinkingOf(request).entries()) {
    const [id, previous, hash] = signature.split('.');
    if (hash !== hashes[places[index] ?? 0] || (before !== undefined && before !== previous)) {
      return 'Invalid signature in thinking block: it is bound to a different conversation.';
    }
    before = id;
  }
  return undefined;
}
