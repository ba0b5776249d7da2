import { type RefObject, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';

/** Browsers cap an element's height, Firefox at 17 million pixels, and lose precision well before. */
const MAX_HEIGHT = 6_000_000;
/** Near either end the scroll bar is true to scale, so that the wheel can't run out of room. */
const TRUE_ENDS = 200_000;
/** A larger move is a drag of the scroll bar, and a smaller one the wheel, a key or a finger. */
const JUMP = 3000;

/** Maps a position in a range of `from` pixels to one of `to`, squeezing only the middle. */
function rescale(position: number, from: number, to: number): number {
  if (from === to || position <= TRUE_ENDS) return position;
  if (position >= from - TRUE_ENDS) return to - (from - position);
  return Math.round(TRUE_ENDS + ((position - TRUE_ENDS) * (to - 2 * TRUE_ENDS)) / (from - 2 * TRUE_ENDS));
}

export interface LongScroll {
  /** How far down the content the view is. */
  offset: number;
  /** What to add to a position in the content, to place it in the box. */
  shift: number;
  /** The height to give the box's child. */
  height: number;
  scrollTo(offset: number): void;
}

/** Scrolls content that is taller than a browser allows. Small moves are pixel for pixel, and drags in proportion. */
export function useLongScroll(box: RefObject<HTMLElement | null>, contentHeight: number, start: number): LongScroll {
  const [position, setPosition] = useState({ offset: start, shift: 0 });
  const last = useRef({ top: 0, offset: start });
  const height = Math.min(contentHeight, MAX_HEIGHT);

  function moveTo(wanted: number): void {
    const offset = Math.max(0, wanted);
    last.current = { top: (box.current as HTMLElement).scrollTop, offset };
    setPosition({ offset, shift: last.current.top - offset });
  }

  function scrollTo(wanted: number): void {
    const element = box.current as HTMLElement;
    const view = element.clientHeight;
    const offset = Math.max(0, Math.min(wanted, contentHeight - view));
    element.scrollTop = rescale(offset, contentHeight - view, height - view);
    moveTo(offset);
  }

  useEffect(() => {
    const element = box.current as HTMLElement;
    const onScroll = (): void => {
      const { scrollTop: top, clientHeight: view } = element;
      const moved = top - last.current.top;
      const isStep = height < contentHeight && Math.abs(moved) < JUMP && top > 0 && top < height - view - 1;
      flushSync(() => moveTo(isStep ? last.current.offset + moved : rescale(top, height - view, contentHeight - view)));
    };
    // Steps leave the scroll bar off its proportional place, so it is put back once they end.
    const onEnd = (): void => {
      if (height < contentHeight) flushSync(() => scrollTo(last.current.offset));
    };
    const listening = new AbortController();
    element.addEventListener('scroll', onScroll, { passive: true, signal: listening.signal });
    element.addEventListener('scrollend', onEnd, listening);
    return () => listening.abort();
  });

  return { ...position, height, scrollTo };
}
