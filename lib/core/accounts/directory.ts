import { z } from 'zod';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';

/** A tenant record for each user who has an account, because no function may scan the table. */
export const MemberRecord = recordType('member', z.object({ id: z.string() }), BOOKKEEPING);
export const MEMBERS = 'member/';

const keyOf = ({ id }: UserScope) => MEMBERS + derivedId(id);

export async function enrol(user: UserScope): Promise<void> {
  await ports.tenant(user).commit([put(MemberRecord, keyOf(user), { id: user.id }, { expect: 'absent' })]);
}

export async function isEnrolled(user: UserScope): Promise<boolean> {
  return Boolean(await ports.tenant(user).get(MemberRecord, keyOf(user)));
}

export async function disenrol(user: UserScope): Promise<void> {
  await ports.tenant(user).commit([remove(keyOf(user))]);
}
