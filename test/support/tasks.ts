import { createCard, theOwner } from '../../lib/features/tasks/edit.ts';
import { Ledger } from '../../lib/features/tasks/ledger.ts';

/** Stores many cards at once, with none of what would follow from each. */
export async function addCards(world, count, fieldsOf) {
  await world.idle();
  await world.alice.get('/v1/agents/main');
  const user = world.scope();
  for (let made = 0; made < count; ) {
    const ledger = await Ledger.read(user, 'main');
    for (const last = Math.min(count, made + 1000); made < last; made++) {
      const { title = `Task ${made}`, ...stored } = fieldsOf(made);
      await createCard(ledger, { title }, theOwner(ledger), stored);
    }
    const writes = ledger.writes().filter(({ key }) => /\/(card\/|head$)/.test(key));
    while (writes.length > 0) await user.records.commit(writes.splice(0, 100));
  }
}

/** Counts the rows that the table returns. */
export function countingReads() {
  let rows = 0;
  return {
    async around(name, call) {
      const result = await call();
      if (name === 'get' || name === 'range') rows += Math.max(1, result?.length ?? 0);
      return result;
    },
    async during(work) {
      rows = 0;
      await work();
      return rows;
    },
  };
}
