// The event loop. Each event runs microtasks, then waiters, then timers, until none has more to do.
import { runJob } from "./glue.js";

export const Kind = {
  describe: 0, start: 1, stepDone: 3, stepFailed: 4, signal: 5, cancel: 6, attempt: 7, childStarted: 8, message: 9,
  update: 10, query: 11, validate: 12, stack: 13,
} as const;

export interface HostEvent {
  kind: number;
  step: number;
  name: string;
  body: ArrayBuffer;
}

export const loop = {
  /** Counts the events so far. */
  events: 0,
  /** The event in hand is for a copy of the guest. */
  readOnly: false,
  /** The run has ended, or the read-only event has its answer, so no more code may run. */
  stopped: false,
};

const handlers = new Map<number, (event: HostEvent) => void>();

export function onEvent(kind: number, handler: (event: HostEvent) => void): void {
  handlers.set(kind, handler);
}

/** Handles an event. Whenever there are no microtasks it calls idle, which reports whether it woke anything. */
export function turn(event: HostEvent, idle: () => boolean): void {
  loop.events++;
  if (event.kind >= Kind.query && event.kind <= Kind.stack) {
    loop.readOnly = true;
    loop.stopped = false;
  }
  handlers.get(event.kind)?.(event);
  while (!loop.stopped && (runJob() || (!loop.readOnly && idle())));
}
