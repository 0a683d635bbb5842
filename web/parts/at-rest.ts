import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** Longer than a double tap, and than it takes to stop a finger that is already moving. */
const REST_MS = 700;
const SAMPLE_MS = 100;

/** Where a card lies, by measures that the user's own scrolling does not change. */
function layoutOf(card: HTMLElement): string {
  const scroller = card.closest('.log, .pane, main') ?? document.body;
  const [frame, { height }] = [scroller.getBoundingClientRect(), card.getBoundingClientRect()];
  return [card.offsetTop, height, frame.top, frame.height, scroller.scrollHeight].map(Math.round).join();
}

function isInView(element: Element): boolean {
  const frame = (element.closest('.log, .pane, main') ?? document.body).getBoundingClientRect();
  const { top, bottom } = element.getBoundingClientRect();
  return !document.hidden && bottom > frame.top && top < frame.bottom;
}

/**
 * Guards the buttons of a card that grants something. A card may slide under a finger that was aimed at another, so a
 * tap counts only once the card has lain still, with the same `content`. Each part of it that has the class `to-see`
 * must have been on the screen too: if one has not, the tap scrolls to it.
 */
export function useAtRest(card: RefObject<HTMLElement | null>, content: string) {
  const [isResting, setResting] = useState(false);
  const { current: last } = useRef({ content, layout: '', since: 0, seen: new WeakSet<Element>() });
  last.content = content;

  const sample = () => {
    const layout = card.current ? `${layoutOf(card.current)} ${last.content}` : '';
    if (layout !== last.layout || document.hidden) Object.assign(last, { layout, since: performance.now() });
    const isStill = performance.now() - last.since >= REST_MS;
    const parts = [...(card.current?.querySelectorAll('.to-see') ?? [])];
    for (const part of parts) if (isStill && isInView(part)) last.seen.add(part);
    setResting(isStill);
    return { isStill, parts };
  };
  useEffect(() => {
    sample();
    const timer = setInterval(sample, SAMPLE_MS);
    return () => clearInterval(timer);
  }, []);

  /** `within` is the part of the card that the tap decides, if that is not all of it. */
  const mayAct = (within?: Element | null) => {
    const { isStill, parts } = sample();
    const unseen = parts.find((part) => !last.seen.has(part) && (within?.contains(part) ?? true));
    if (isStill && unseen) {
      unseen.scrollIntoView({ block: 'start' });
      last.since = performance.now();
    }
    return isStill && !unseen;
  };
  return { isResting, mayAct };
}
