import { z } from '@hono/zod-openapi';
import { Reading, withStoredReadings } from '../../core/gate/readings.ts';
import { idOf, readRulings } from '../../core/gate/rulings.ts';
import { waivedIn } from '../../core/gate/waivers.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { clipped } from '../../text/text.ts';

const MAX_SHOWN = 1000;
const RULING_CHARS = 1000;

export const RulingsView = z
  .array(
    z.object({
      id: z.string(),
      path: z.string(),
      heading: z.string(),
      text: z.string(),
      waived: z.boolean(),
      reading: Reading.nullable(),
    }),
  )
  .describe(`The first ${MAX_SHOWN}. A reading is made when a deletion or a send first needs it`);

export async function viewRulings(user: UserScope, agent: string): Promise<z.infer<typeof RulingsView>> {
  const rulings = (await readRulings(new Workspace(user, agent))).slice(0, MAX_SHOWN);
  const [read, waived] = await Promise.all([withStoredReadings(user, agent, rulings), waivedIn(user, agent)]);
  return read.map((ruling) => ({
    id: idOf(ruling),
    path: ruling.path,
    heading: clipped(ruling.heading, RULING_CHARS),
    text: clipped(ruling.text, RULING_CHARS),
    waived: waived.has(idOf(ruling)),
    reading: ruling.reading ?? null,
  }));
}
