import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { State, useShared } from '../core/state.ts';
import { stored } from '../core/stored.ts';
import { pendingApprovals } from './approval.tsx';

const MOST = 20;

const kept = stored<string>('read');

/** The id of the newest inbox item that this device has shown. Ids rise with time. */
export const lastRead = new State(kept.get() ?? '');
lastRead.listen(() => kept.set(lastRead.value));

/** New messages, and calls that wait for a decision. */
export function useUnread(): number {
  const read = useShared(lastRead);
  const { value: [inbox, held] = [] } = useData('unread', ['inbox', 'approvals'], () =>
    Promise.all([api.list('GET /v1/inbox', {}, MOST), pendingApprovals()]),
  );
  return (
    (inbox?.items.filter(({ id, kind }) => id > read && kind !== 'approval').length ?? 0) +
    (held?.length ?? 0)
  );
}
