import { useEffect, useState } from 'preact/hooks';
import { ApiError, type Change, type Page } from '../../lib/client/index.ts';
import { changes } from './api.ts';
import { kept } from './kept.ts';

const PAGE = 30;

export interface Data<T> {
  value: T | undefined;
  error: unknown;
  reload(): void;
}

interface Options {
  /**
   * The name under which the device keeps the value, to show it at once and when offline. A name that starts with an
   * agent's id and a slash is erased by that agent's forget.
   */
  offline?: string;
  /** Loads again when this changes, and keeps showing what it had. */
  extent?: number;
}

/** Loads again when `key` is new or one of the topics changes. Meanwhile, and after a failure, it keeps what it had. */
export function useData<T>(
  key: string,
  topics: Change['what'][],
  load: () => Promise<T>,
  { offline, extent }: Options = {},
): Data<T> {
  const [state, setState] = useState<{ key?: string; value?: T; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((last) => last + 1);
  useEffect(() => {
    let [isCurrent, isLost] = [true, false];
    load().then(
      (value) => {
        if (!isCurrent) return;
        setState({ key, value });
        if (offline) kept.set(`offline/${offline}`, value);
      },
      (error: unknown) => {
        isLost = !(error instanceof ApiError) || error.status >= 429;
        if (isCurrent) setState((last) => ({ ...(last.key === key && last), key, error }));
      },
    );
    const stop = changes.listen(
      () => (isLost || changes.value.some(({ what }) => topics.includes(what))) && reload(),
    );
    return () => {
      isCurrent = false;
      stop();
    };
  }, [key, round, extent]);
  const { value, error } = state.key === key ? state : {};
  return { value: value ?? (offline ? kept.get<T>(`offline/${offline}`) : undefined), error, reload };
}

export interface Pages<T> extends Data<T[]> {
  /** Undefined at the end of the list. */
  more: (() => void) | undefined;
}

/** A list that grows a page at a time. All of it is loaded again on a change, so no row is stale or shown twice. */
export function usePages<T>(
  key: string,
  topics: Change['what'][],
  load: (most: number) => Promise<Page<T>>,
  { offline, size = PAGE }: Pick<Options, 'offline'> & { size?: number } = {},
): Pages<T> {
  const [asked, ask] = useState({ key, most: size });
  const most = asked.key === key ? asked.most : size;
  const data = useData(key, topics, () => load(most), { offline, extent: most });
  const { items, nextCursor } = data.value ?? {};
  const more = () => ask({ key, most: (items?.length ?? 0) + size });
  return { ...data, value: items, more: nextCursor ? more : undefined };
}
