// What all waits share: cancellation, and a place in the answer to "where is the code waiting?".
import type { Failure } from "../failure.js";
import type { AbortSignal } from "../web/abort.js";
import { abortFailure } from "./errors.js";
import { cancellation, requireWritable } from "./place.js";
import { notePlace, stackOf } from "./stack.js";

export interface WaitOptions {
  /** Cancels the call, as the cancellation of the run does. */
  signal?: AbortSignal | undefined;
  /** Keeps the cancellation of the run from cancelling the call. It is for cleaning up. */
  shielded?: boolean;
}

export interface Wait<T> {
  readonly place: Error;
  readonly resolve: (value: T) => void;
  readonly reject: (error: unknown) => void;
}

/** Each one's message says what it waits for. */
const places = new Set<Error>();

const signalsOf = ({ signal, shielded }: WaitOptions) => [shielded ? undefined : cancellation(), signal].filter((s) => s !== undefined);

export function throwIfCancelled(options: WaitOptions): void {
  for (const signal of signalsOf(options)) if (signal.aborted) throw abortFailure(signal.reason);
}

/** Calls begin, which returns what to do at a cancellation. That is called even for one that came before. */
export function wait<T>(what: string, options: WaitOptions, begin: (wait: Wait<T>) => (why: Failure) => void): Promise<T> {
  const place = new Error(what);
  return new Promise((resolve, reject) => {
    requireWritable();
    const signals = signalsOf(options);
    const onAbort = () => {
      cancel(abortFailure(signals.find((signal) => signal.aborted)?.reason));
    };
    const ending = <V>(settle: (value: V) => void) => (value: V) => {
      places.delete(place);
      notePlace(place);
      for (const signal of signals) signal.removeEventListener("abort", onAbort);
      settle(value);
    };
    places.add(place);
    for (const signal of signals) signal.addEventListener("abort", onAbort);
    const cancel = begin({ place, resolve: ending(resolve), reject: ending(reject) });
    if (places.has(place) && signals.some((signal) => signal.aborted)) onAbort();
  });
}

/** What a poll returns while its waiter has to go on waiting. */
export const notYet = Symbol("not yet");

const polls = new Set<() => boolean>();

/** Waits until poll has a value. Only wakeWaiter calls it, so that what it finds still holds when the waiter goes on. */
export function waitFor<T>(what: string, options: WaitOptions, poll: () => T | typeof notYet): Promise<T> {
  return wait(what, options, ({ place, resolve, reject }) => {
    const attempt = () => {
      notePlace(place);
      try {
        const value = poll();
        if (value === notYet) return false;
        resolve(value);
      } catch (error) {
        reject(error);
      }
      polls.delete(attempt);
      return true;
    };
    polls.add(attempt);
    return (why) => {
      polls.delete(attempt);
      reject(why);
    };
  });
}

/** Wakes the earliest waiter that can go on, and reports whether there was one. */
export function wakeWaiter(): boolean {
  for (const attempt of polls) if (attempt()) return true;
  return false;
}

const maxDescribed = 100;

export function describeWaits(): string {
  const shown = [...places].slice(0, maxDescribed).map((place) => `waiting for ${place.message}\n${stackOf(place)}`);
  if (places.size > maxDescribed) shown.push(`and ${places.size - maxDescribed} more`);
  return shown.join("\n\n");
}
