// Promises that were rejected with no handler.
import { isFailure } from "./errors.js";
import { block } from "./run.js";

const unhandled = new Map<unknown, unknown>();

export function noteRejection(promise: unknown, reason: unknown, handled: boolean): void {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** A Failure is let pass: a step may well fail while the workflow is still waiting for another. */
export function blockOnUnhandledBugs(): void {
  if (unhandled.size === 0) return;
  for (const reason of unhandled.values()) if (!isFailure(reason)) block(reason);
  unhandled.clear();
}
