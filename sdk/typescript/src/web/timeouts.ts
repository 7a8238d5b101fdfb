import { requirePlace } from "../internal/place.js";
import { startTimer, stopTimer, type Timer } from "../internal/timers.js";

const timers = new Map<number, Timer>();
let lastId = 0;

export function setTimeout<A extends unknown[]>(fn: (...args: A) => void, ms = 0, ...args: A): number {
  // The clock is not real while the module loads.
  requirePlace("setTimeout", "in a workflow", "in an activity");
  const id = ++lastId;
  timers.set(id, startTimer(ms, () => {
    timers.delete(id);
    fn(...args);
  }));
  return id;
}

export function setInterval<A extends unknown[]>(fn: (...args: A) => void, ms = 0, ...args: A): number {
  requirePlace("setInterval", "in a workflow", "in an activity");
  const id = ++lastId;
  const arm = () => {
    // With no time between turns, a workflow's clock would never move.
    timers.set(id, startTimer(ms >= 1 ? ms : 1, () => {
      arm();
      fn(...args);
    }));
  };
  arm();
  return id;
}

export function clearTimeout(id = 0): void {
  const timer = timers.get(id);
  if (timer) stopTimer(timer);
  timers.delete(id);
}
