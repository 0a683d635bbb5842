import { z } from 'zod';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { refusal, type ToolContext, type ToolResult } from '../../core/runs/tool.ts';
import { listing, type Mount, showLines } from '../files/index.ts';
import { type ShelfContext, shelvesOf } from './shelves.ts';

export const OUTSIDE = /^@(plugin|bundled|profile|managed|personal)(\/|$)/;

export const Located = z.object({
  path: z.string(),
  offset: z.number().optional(),
  limit: z.number().optional(),
});

/** The shelves outside the workspace that can hold scripts. */
export async function mountsOf(context: ShelfContext & AgentContext): Promise<Mount[]> {
  const shelves = await shelvesOf(context, (await requireAgent(context.user, context.agent)).value);
  return shelves.flatMap(({ root, listAll, read }) =>
    listAll && OUTSIDE.test(root) ? { root, listAll: () => listAll(''), read } : [],
  );
}

export async function lookOutside(
  how: 'ls' | 'read',
  { path, offset, limit }: z.infer<typeof Located>,
  context: ToolContext,
): Promise<ToolResult> {
  const shelves = await shelvesOf(context, (await requireAgent(context.user, context.agent)).value);
  const shelf = shelves.find(({ root }) => `${path}/`.startsWith(root));
  if (shelf && how === 'ls') {
    const entries = await shelf.list(`${path}/`.slice(shelf.root.length));
    if (entries.length > 0)
      return { content: listing(entries.map((one) => ({ ...one, key: shelf.root + one.key }))) };
  }
  const file = how === 'read' ? await shelf?.read(path.slice(shelf.root.length)) : undefined;
  return file
    ? showLines({ path, body: file.body, untrusted: [] }, offset, limit)
    : refusal(`There is nothing at ${path}.`);
}
