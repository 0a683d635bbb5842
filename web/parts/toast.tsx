import { useEffect } from 'preact/hooks';
import { catchUp } from '../core/api.ts';
import { explain } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { State, useShared } from '../core/state.ts';

const SHOWN_MS = { plain: 4000, withUndo: 10_000 };

const shown = new State<{ text: string; undo?: () => Promise<unknown> } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says for a moment what has happened, on whichever screen the user then is. */
export function toast(text: string, undo?: () => Promise<unknown>): void {
  clearTimeout(timer);
  timer = setTimeout(() => shown.set(undefined), SHOWN_MS[undo ? 'withUndo' : 'plain']);
  shown.set({ text, undo });
}

/** For work whose control is gone by the time that it ends, as a menu's is. A failure becomes a toast. */
export async function attempt(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
    await catchUp();
  } catch (error) {
    toast(explain(error));
  }
}

export function Toasts() {
  const current = useShared(shown);
  useEffect(() => () => shown.set(undefined), []);
  const undo = () => {
    shown.set(undefined);
    if (current?.undo) void attempt(current.undo);
  };
  return (
    <div class="toasts" role="status">
      {current && (
        <p>
          <span dir="auto">{current.text}</span>
          {current.undo && (
            <button type="button" class="plain" onClick={undo}>
              {say('common.undo')}
            </button>
          )}
        </p>
      )}
    </div>
  );
}
