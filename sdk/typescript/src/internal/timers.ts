// Timers. The host knows only the earliest.
import { nowMicros } from "./glue.js";
import { loop } from "./loop.js";

export interface Timer {
  readonly dueMicros: number;
  readonly fire: () => void;
}

/** In nanoseconds, this still fits the ABI's 64 bits. */
const endOfTimeMicros = 9e15;

/** The shortest wait that the host records. It ends the event in hand, and with it the count of what one event has done. */
export const nextEventMs = 0.001;

/** The last fires first. */
const timers: Timer[] = [];

/** The clock is read once for each event, or in an activity timers could keep the host's events out. */
const clock = { event: 0, micros: 0 };

/** Returns the index of the first timer that is due by then. */
function firstDueBy(micros: number): number {
  let [low, high] = [0, timers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((timers[middle]?.dueMicros ?? 0) > micros) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Timers with equal deadlines fire in the order of setting. */
export function startTimer(ms: number, fire: () => void): Timer {
  const timer = { dueMicros: Math.min(nowMicros() + (ms > 0 ? Math.ceil(ms * 1000) : 0), endOfTimeMicros), fire };
  timers.splice(firstDueBy(timer.dueMicros), 0, timer);
  return timer;
}

export function stopTimer(timer: Timer): void {
  const index = timers.indexOf(timer, firstDueBy(timer.dueMicros));
  if (index >= 0) timers.splice(index, 1);
}

/** Fires one timer, and reports whether any was due. */
export function fireTimer(): boolean {
  const timer = timers.at(-1);
  if (!timer) return false;
  if (clock.event !== loop.events) Object.assign(clock, { event: loop.events, micros: nowMicros() });
  if (timer.dueMicros > clock.micros) return false;
  timers.pop();
  timer.fire();
  return true;
}

/** Returns 0 for never. */
export const nextWakeMicros = (): number => timers.at(-1)?.dueMicros ?? 0;

/** Fits an option to the host, which takes whole milliseconds, and 0 for its default. Infinity becomes 285 years. */
export const wholeMs = (ms: number | undefined): number | undefined =>
  ms === undefined ? ms : Math.min(Math.max(Math.ceil(ms), 1), endOfTimeMicros / 1000);
