import { ports, type UserScope } from '../../platform/user-scope.ts';

/**
 * Call this before a user erases or revokes anything for good. The mark holds only the time, and lies outside the
 * table, so that a restore of the table can tell whom it must leave alone.
 */
export async function noteErasure(user: UserScope): Promise<void> {
  await ports.erasures(user).put(String(user.clock.now()), Buffer.alloc(0), { expect: 'absent', note: '' });
}

export async function lastErasure(user: UserScope): Promise<number | undefined> {
  let last: number | undefined;
  for await (const { key } of ports.erasures(user).list('')) last = Math.max(last ?? 0, Number(key));
  return last;
}
