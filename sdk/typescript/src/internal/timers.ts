// Timers. The host knows only the earliest.
import { nowMicros } from "./glue.js";
import { loop } from "./loop.js";

export interface Timer {
  readonly dueMicros: number;
  readonly fire: () => void;
  /** Orders timers with equal deadlines. */
  readonly number: number;
  /** Its place in the heap, while it is there. */
  index: number;
}

/** In nanoseconds, this still fits the ABI's 64 bits. */
const endOfTimeMicros = 9e15;

/** The shortest wait that the host records. It ends the event in hand, and with it the count of what one event has done. */
export const nextEventMs = 0.001;

/** A binary heap, whose first fires first. */
const timers: Timer[] = [];
let timersSet = 0;

/** The clock is read once for each event, or in an activity timers could keep the host's events out. */
const clock = { event: 0, micros: 0 };

const isEarlier = (a: Timer | undefined, b: Timer | undefined) => a !== undefined && b !== undefined && (a.dueMicros - b.dueMicros || a.number - b.number) < 0;

/** Moves a timer from its index to where it belongs. */
function sift(timer: Timer): void {
  for (;;) {
    const { index } = timer;
    const parent = timers[(index - 1) >> 1];
    const child = timers[2 * index + (isEarlier(timers[2 * index + 2], timers[2 * index + 1]) ? 2 : 1)];
    const other = isEarlier(timer, parent) ? parent : isEarlier(child, timer) ? child : undefined;
    timers[index] = other ?? timer;
    if (!other) return;
    timer.index = other.index;
    other.index = index;
  }
}

/** Timers with equal deadlines fire in the order of setting. */
export function startTimer(ms: number, fire: () => void): Timer {
  const dueMicros = Math.min(nowMicros() + (ms > 0 ? Math.ceil(ms * 1000) : 0), endOfTimeMicros);
  const timer = { dueMicros, fire, number: timersSet++, index: timers.length };
  sift(timer);
  return timer;
}

export function stopTimer(timer: Timer): void {
  const last = timers[timer.index] === timer ? timers.pop() : undefined;
  if (!last || last === timer) return;
  last.index = timer.index;
  sift(last);
}

/** Fires one timer, and reports whether any was due. */
export function fireTimer(): boolean {
  const timer = timers[0];
  if (!timer) return false;
  if (clock.event !== loop.events) Object.assign(clock, { event: loop.events, micros: nowMicros() });
  if (timer.dueMicros > clock.micros) return false;
  stopTimer(timer);
  timer.fire();
  return true;
}

/** Returns 0 for never. */
export const nextWakeMicros = (): number => timers[0]?.dueMicros ?? 0;

/** Fits an option to the host, which takes whole milliseconds, and 0 for its default. Infinity becomes 285 years. */
export const wholeMs = (ms: number | undefined): number | undefined =>
  ms === undefined ? ms : Math.min(Math.max(Math.ceil(ms), 1), endOfTimeMicros / 1000);
