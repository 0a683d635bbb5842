import { useEffect, useRef, useState } from 'preact/hooks';
import type { Run, RunEvent } from '../../lib/client/index.ts';
import { api, catchUp } from '../core/api.ts';

/** A browser opens only six connections to a server, and the later runs are only waiting. */
const MAX_STREAMS = 2;

export function endOf(events: RunEvent[] = []): Run | undefined {
  const last = events.at(-1);
  return last?.type === 'done' ? last.run : undefined;
}

/** The events of these runs so far, by id. Each is followed to its end, oldest first. */
export function useRuns(ids: string[]): Record<string, RunEvent[]> {
  const [runs, setRuns] = useState<Record<string, RunEvent[]>>({});
  const { current: begun } = useRef(new Map<string, AbortController | undefined>());

  const follow = async (id: string) => {
    const leaving = new AbortController();
    begun.set(id, leaving);
    try {
      for await (const event of api.events(id, {
        signal: leaving.signal,
        patienceMs: Number.POSITIVE_INFINITY,
      }))
        setRuns((all) => ({ ...all, [id]: [...(all[id] ?? []), event] }));
    } catch {
      // The run has been erased. What the history has of it is still shown.
    }
    begun.set(id, undefined);
    setRuns((all) => ({ ...all }));
    if (!leaving.signal.aborted) void catchUp();
  };

  useEffect(() => {
    const room = MAX_STREAMS - [...begun.values()].filter(Boolean).length;
    for (const id of [...new Set(ids)].filter((one) => !begun.has(one)).slice(0, room)) void follow(id);
  });
  useEffect(
    () => () => {
      for (const leaving of begun.values()) leaving?.abort();
    },
    [],
  );
  return runs;
}
