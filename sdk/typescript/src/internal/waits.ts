// What all waits share: cancellation, and a place in the answer to "where is the code waiting?".
import type { Failure } from "../failure.js";
import { aSignal, type AbortSignal } from "../web/abort.js";
import { aBoolean, checkOptions, type Rules } from "./check.js";
import { Claim } from "./claims.js";
import { abortFailure } from "./errors.js";
import { joinPile } from "./piles.js";
import { cancellation, requireLiveWorkflow, requireWritable } from "./place.js";
import { notePlace, stackOf } from "./stack.js";

export interface WaitOptions {
  /** Cancels the call, as the cancellation of the run does. */
  signal?: AbortSignal | undefined;
  /** Keeps the cancellation of the run from cancelling the call. It is for cleaning up. */
  shielded?: boolean;
}

export const waitRules: Rules<WaitOptions> = { signal: aSignal, shielded: aBoolean };

export interface Wait<T> {
  readonly place: Error;
  readonly resolve: (value: T) => void;
  readonly reject: (error: unknown) => void;
}

/** Begins a wait, and returns what to do at a cancellation. That is called even for one that came before. */
type Begin<T> = (wait: Wait<T>) => (why: Failure) => void;

/** Each one's message says what it waits for. */
const places = new Set<Error>();

const signalsOf = ({ signal, shielded }: WaitOptions) => [shielded ? undefined : cancellation(), signal].filter((s) => s !== undefined);

export function throwIfCancelled(options: WaitOptions): void {
  for (const signal of signalsOf(options)) if (signal.aborted) throw abortFailure(signal.reason);
}

/** Returns a function that ends the wait without settling it. */
function startWait<T>({ place, resolve, reject }: Wait<T>, options: WaitOptions, begin: Begin<T>): () => void {
  requireWritable();
  const signals = signalsOf(options);
  const onAbort = () => {
    cancel(abortFailure(signals.find((signal) => signal.aborted)?.reason));
  };
  const leave = () => {
    places.delete(place);
    for (const signal of signals) signal.removeEventListener("abort", onAbort);
  };
  const ending = <V>(settle: (value: V) => void) => (value: V) => {
    leave();
    notePlace(place);
    settle(value);
  };
  places.add(place);
  for (const signal of signals) signal.addEventListener("abort", onAbort);
  const cancel = begin({ place, resolve: ending(resolve), reject: ending(reject) });
  if (places.has(place) && signals.some((signal) => signal.aborted)) onAbort();
  return leave;
}

export function wait<T>(what: string, options: WaitOptions, begin: Begin<T>): Promise<T> {
  const place = new Error(what);
  return new Promise((resolve, reject) => startWait({ place, resolve, reject }, options, begin));
}

/** What a poll returns while its waiter has to go on waiting. */
export const notYet = Symbol("not yet");

/** Only wakeWaiter calls it, so that what it finds still holds when the waiter goes on. */
type Poll<T> = () => T | typeof notYet;

/** Each reports whether its wait has ended. */
const polls = new Map<Error, () => boolean>();

const polling = <T>(poll: Poll<T>, onEnd?: () => void): Begin<T> => ({ place, resolve, reject }) => {
  const end = () => {
    polls.delete(place);
    onEnd?.();
  };
  polls.set(place, () => {
    notePlace(place);
    try {
      const value = poll();
      if (value === notYet) return false;
      resolve(value);
    } catch (error) {
      reject(error);
    }
    end();
    return true;
  });
  return (why) => {
    end();
    reject(why);
  };
};

/** Waits until poll has a value. */
export const waitFor = <T>(what: string, options: WaitOptions, poll: Poll<T>): Promise<T> => wait(what, options, polling(poll));

/** Is waitFor for a signal or a message, which does not poll while it has lost a race. */
export function waitForInput<T>(call: "receive" | "ready", what: string, options: WaitOptions, poll: Poll<T>, onBegin?: () => void): Promise<T> {
  const place = new Error(what);
  return Claim.to<T>((resolve, reject) => {
    requireLiveWorkflow(call);
    checkOptions(call, options, waitRules);
    onBegin?.();
    const leavePile = call === "receive" ? joinPile(what, place) : undefined;
    const leave = startWait({ place, resolve, reject }, options, polling(poll, leavePile));
    return () => {
      leave();
      polls.delete(place);
      leavePile?.();
    };
  });
}

/** Wakes the earliest waiter that can go on, and reports whether there was one. */
export function wakeWaiter(): boolean {
  for (const attempt of polls.values()) if (attempt()) return true;
  return false;
}

const maxDescribed = 100;

export function describeWaits(): string {
  const shown = [...places].slice(0, maxDescribed).map((place) => `waiting for ${place.message}\n${stackOf(place)}`);
  if (places.size > maxDescribed) shown.push(`and ${places.size - maxDescribed} more`);
  return shown.join("\n\n");
}
