import { aDelay, aFunction, check } from "../internal/check.js";
import { requirePlace } from "../internal/place.js";
import { startTimer, stopTimer, type Timer } from "../internal/timers.js";

const timers = new Map<number, Timer>();
let lastId = 0;

function checkTimer(call: string, fn: unknown, ms: unknown): void {
  // The clock is not real while the module loads.
  requirePlace(call, "in a workflow", "in an activity");
  check(`the first argument of ${call}`, fn, aFunction);
  // Packages pass null and "100", which mean what they do on the web.
  const isNumeric = ms === null || (typeof ms === "string" && !Number.isNaN(Number(ms)));
  if (!isNumeric) check(`the time of ${call}`, ms, aDelay);
}

export function setTimeout<A extends unknown[]>(fn: (...args: A) => void, ms = 0, ...args: A): number {
  checkTimer("setTimeout", fn, ms);
  const id = ++lastId;
  timers.set(id, startTimer(ms, () => {
    timers.delete(id);
    fn(...args);
  }));
  return id;
}

export function setInterval<A extends unknown[]>(fn: (...args: A) => void, ms = 0, ...args: A): number {
  checkTimer("setInterval", fn, ms);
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
