import { z } from 'zod';
import { arrive, type Carrier } from '../../core/lifecycle/carrier.ts';
import { describeIssues } from '../../platform/environment.ts';
import { Fault, messageOf } from '../../platform/fault.ts';
import { openEnvelope, put, type RecordType, unchanged } from '../../platform/record-type.ts';

const PlainItem = z.object({
  /** The part of the record's key that follows the prefix. */
  id: z.string().regex(/^[\w.:@/-]{1,200}$/, 'must be 1 to 200 letters, digits or signs among "_.:@/-"'),
  format: z.number().int().positive(),
  value: z.unknown(),
});

/** Carries the records under a prefix as they are stored, so an older export is upgraded as an older record is. */
export function plainCarrier(
  type: RecordType,
  prefixOf: (agent: string) => string,
): Carrier<z.infer<typeof PlainItem>> {
  return {
    shape: PlainItem,

    async *all({ user, agent }, after) {
      const prefix = prefixOf(agent);
      for await (const { key, value } of user.records.each(type, prefix, after && prefix + after)) {
        const id = key.slice(prefix.length);
        yield { position: id, item: { id, format: type.upgrades.length + 1, value } };
      }
    },

    take: (place, { id, ...stored }, options) =>
      arrive(place, options, async () => {
        const key = prefixOf(place.agent) + id;
        const incoming = opened(type, stored);
        const here = await place.user.records.get(type, key);
        const writes = async () => [put(type, key, incoming, { expect: unchanged(here) })];
        return { id: `${type.name}/${id}`, here: here?.value, incoming, writes };
      }),
  };
}

function opened(type: RecordType, stored: { format: number; value: unknown }): unknown {
  try {
    return openEnvelope(type, { type: type.name, ...stored });
  } catch (error) {
    throw new Fault(
      'invalid_request',
      error instanceof z.ZodError ? describeIssues(error) : messageOf(error),
    );
  }
}
