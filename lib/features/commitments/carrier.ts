import { arrive, type Carrier } from '../../core/lifecycle/carrier.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import {
  CLOSED_KEPT_MS,
  CommitmentRecord,
  closedOf,
  commitmentsOf,
  findCommitment,
  openOf,
} from './commitment.ts';
import { PortableCommitment } from './portable.ts';

const changeable = ({ text, status, dueAt }: PortableCommitment) => [text, status, dueAt];

export const commitmentCarrier: Carrier<PortableCommitment> = {
  shape: PortableCommitment,

  async *all({ user, agent }, after) {
    const prefix = commitmentsOf(agent);
    for await (const { key, value } of user.records.each(CommitmentRecord, prefix, after && prefix + after))
      yield { position: key.slice(prefix.length), item: value };
  },

  take: (place, item, options) =>
    arrive(place, options, async () => {
      const { user, agent } = place;
      const stored = await findCommitment(user, agent, item.id);
      const isOpen = item.status === 'pending' || item.status === 'snoozed';
      const key = (isOpen ? openOf(agent) : closedOf(agent)) + item.id;
      const expiresAt = isOpen ? undefined : user.clock.now() + CLOSED_KEPT_MS;
      const moved = stored && stored.key !== key;
      return {
        id: `commitment/${item.id}`,
        here: stored && changeable(stored.value),
        incoming: changeable(item),
        writes: async () => [
          put(
            CommitmentRecord,
            key,
            { ...item, agent },
            { expiresAt, expect: moved ? 'absent' : unchanged(stored) },
          ),
          ...(moved ? [remove(stored.key, unchanged(stored))] : []),
          putChanged(user, agent),
        ],
      };
    }),
};
