// Promises that were rejected with no handler.
import { isFailure, toWire } from "./errors.js";
import { log } from "./host.js";
import { inspect } from "./inspect.js";
import { cancellation, isIn } from "./place.js";
import { crash, stackOf } from "./stack.js";
import { warn, withdrawWarning } from "./warnings.js";

const unhandled = new Map<unknown, unknown>();

export function noteRejection(promise: unknown, reason: unknown, handled: boolean): void {
  if (!handled) unhandled.set(promise, reason);
  else if (!unhandled.delete(promise)) withdrawWarning(promise);
}

/** A Failure only warns: a step may well fail while the workflow is still waiting for another. */
export function blockOnUnhandledBugs(): void {
  if (unhandled.size === 0) return;
  for (const reason of unhandled.values()) {
    if (!isFailure(reason)) crash(reason, `unhandled rejection: a promise that had no handler was rejected with ${inspect(reason)}`);
  }
  warnOfUnhandled();
}

/** At the end of a run or an attempt this takes bugs too, since their handlers may only have been a microtask away. */
export function warnOfUnhandled(): void {
  for (const [promise, reason] of unhandled) {
    // A cancellation is meant to end all that waits.
    if (cancellation().aborted && toWire(reason).type === "cancelled") continue;
    const text = `unhandled rejection: ${inspect(reason)}`;
    if (isIn("in a workflow")) warn(promise, text, stackOf(reason));
    else log(`warning: ${text}\n${stackOf(reason)}`);
  }
  unhandled.clear();
}
