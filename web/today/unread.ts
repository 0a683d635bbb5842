import { useEffect } from 'preact/hooks';
import type { InboxItem } from '../../lib/client/index.ts';
import { api, catchUp, changes } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { State, useShared } from '../core/state.ts';
import { usePendingApprovals } from './approval.tsx';

/** The badge counts among this many of the newest items, which is also the most that one request marks. */
const MOST = 50;

const unread = new State<InboxItem[]>([]);

/** New messages, and calls that wait for a decision. */
export function useUnread(): number {
  const { value } = useData('unread', ['inbox'], () => api.list('GET /v1/inbox', {}, MOST));
  useEffect(() => {
    unread.set(value?.items.filter(({ readAt, kind }) => !readAt && kind !== 'approval') ?? []);
    return () => unread.set([]);
  }, [value]);
  return useShared(unread).length + usePendingApprovals().length;
}

/** Marks as read, for every device, the new items that a screen is showing. */
export function useMarkRead(isShown: (item: InboxItem) => boolean): void {
  const items = useShared(unread)
    .filter(isShown)
    .map(({ agent, id }) => ({ agent, id }));
  useEffect(() => {
    let isDone = items.length === 0;
    const mark = async () => {
      if (isDone || document.hidden) return;
      isDone = true;
      await api.call('POST /v1/inbox/read', { json: { items } }).then(catchUp, () => {
        isDone = false;
      });
    };
    void mark();
    return changes.listen(mark);
  }, [items.map(({ id }) => id).join()]);
}
