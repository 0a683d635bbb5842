import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { State, useShared } from '../core/state.ts';

const wide = matchMedia('(min-width: 64rem)');
const isWide = new State(wide.matches);
wide.addEventListener('change', () => isWide.set(wide.matches));

/** Whether the window has room for two panes. */
export const useWide = () => useShared(isWide);

interface Props {
  list: ComponentChildren;
  /** What has been opened from the list, if anything. */
  detail: ComponentChildren;
  /** Names the detail, which starts afresh when this changes. */
  opened: string;
  /** What a wide window says beside the list while nothing is open. */
  hint: string;
}

/** A list and one of its items: side by side on a wide window, and one at a time on a phone. The list keeps its place. */
export function Panes({ list, detail, opened, hint }: Props) {
  const [hasRoom, pane, top] = [useWide(), useRef<HTMLDivElement>(null), useRef(0)];
  const isHidden = !hasRoom && Boolean(detail);
  useLayoutEffect(() => {
    if (!isHidden) pane.current?.scrollTo({ top: top.current });
  }, [isHidden]);
  const noteTop = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    if (!isHidden) top.current = currentTarget.scrollTop;
  };
  return (
    <div class="panes">
      <div class="pane first" ref={pane} hidden={isHidden} onScroll={noteTop}>
        {list}
      </div>
      {(hasRoom || isHidden) && (
        <div class="pane second" key={opened}>
          {detail || <p class="hint">{hint}</p>}
        </div>
      )}
    </div>
  );
}
