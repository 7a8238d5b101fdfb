// Waits that pile up on one name. That is the trace of a race that an async function hides from its claim.
import { loop } from "./loop.js";
import { stackOf } from "./stack.js";
import { warn } from "./warnings.js";

const piles = new Map<string, { waiting: number; most: number; sinceEvent: number }>();

/** Counts a wait until the result is called. A pool of readers that begin together never outgrows its start, and so is no pile. */
export function joinPile(what: string, place: Error): () => void {
  const pile = piles.get(what) ?? { waiting: 0, most: 0, sinceEvent: 0 };
  piles.set(what, pile);
  if (pile.waiting++ === 0) pile.sinceEvent = loop.events;
  if (pile.waiting > pile.most && pile.sinceEvent !== loop.events) {
    warn(pile, `waits for ${what} are piling up, and the oldest takes the next. If an async function lost a race, cancel its receive with an AbortSignal`, stackOf(place));
  }
  pile.most = Math.max(pile.most, pile.waiting);
  return () => pile.waiting--;
}
