import { aDelay, aFunction, check, checkNotAsync, checkOptions } from "./internal/check.js";
import { requireLiveWorkflow, requirePlace } from "./internal/place.js";
import { startTimer, stopTimer } from "./internal/timers.js";
import { notYet, wait, waitFor, waitRules, type WaitOptions } from "./internal/waits.js";

/** Waits for some milliseconds, in a workflow or an activity. Unlike setTimeout, it ends at a cancellation. */
export async function sleep(ms: number, options: WaitOptions = {}): Promise<void> {
  requirePlace("sleep", "in a workflow", "in an activity");
  check("the time of sleep", ms, aDelay);
  checkOptions("sleep", options, waitRules);
  await wait(`a sleep of ${ms} ms`, options, ({ resolve, reject }) => {
    const timer = startTimer(ms, () => {
      resolve(undefined);
    });
    return (why) => {
      stopTimer(timer);
      reject(why);
    };
  });
}

/**
 * Waits until holds returns true. It is called whenever all of the workflow is waiting, and must only look.
 * Waiters wake one at a time, the earliest first, so the condition still holds when the caller goes on.
 */
export async function condition(holds: () => boolean, options: WaitOptions = {}): Promise<void> {
  requireLiveWorkflow("condition");
  check("the first argument of condition", holds, aFunction);
  checkOptions("condition", options, waitRules);
  await waitFor("a condition", options, () => {
    const result = holds();
    checkNotAsync("the function of condition", result);
    return result || notYet;
  });
}
