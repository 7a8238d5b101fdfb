import { aDelay, check, type Rule } from "../internal/check.js";
import { loop } from "../internal/loop.js";
import { startTimer } from "../internal/timers.js";

declare const DOMException: new (message: string, name: string) => Error;

type Listener = (event: { type: "abort"; target: AbortSignal }) => void;

let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal {
  onabort: Listener | null = null;
  #aborted = false;
  #reason: unknown;
  readonly #listeners = new Set<Listener>();

  static {
    abort = (signal, reason = new DOMException("the operation was aborted", "AbortError")) => {
      if (signal.#aborted) return;
      signal.#aborted = true;
      signal.#reason = reason;
      const event = { type: "abort", target: signal } as const;
      signal.onabort?.(event);
      for (const listener of signal.#listeners) listener(event);
      signal.#listeners.clear();
    };
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  /** In a workflow, its timer is durable. */
  static timeout(ms: number): AbortSignal {
    check("the time of AbortSignal.timeout", ms, aDelay);
    // The clock is not real before the first event.
    if (loop.events === 0) throw new TypeError("AbortSignal.timeout does not work while the module loads");
    const signal = new AbortSignal();
    startTimer(ms, () => {
      abort(signal, new DOMException("the operation timed out", "TimeoutError"));
    });
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const sources = [...signals];
    for (const source of sources) check("each item of AbortSignal.any", source, aSignal);
    const first = sources.find((source) => source.aborted);
    if (first) return AbortSignal.abort(first.reason);
    const signal = new AbortSignal();
    const follow: Listener = ({ target }) => {
      for (const source of sources) source.removeEventListener("abort", follow);
      abort(signal, target.reason);
    };
    for (const source of sources) source.addEventListener("abort", follow);
    return signal;
  }

  get [Symbol.toStringTag](): string {
    return "AbortSignal";
  }

  get aborted(): boolean {
    return this.#aborted;
  }

  get reason(): unknown {
    return this.#reason;
  }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }

  /** A signal aborts once, so `once` changes nothing. */
  addEventListener(type: "abort", listener: Listener, options?: { once?: boolean }): void;
  addEventListener(type: string, listener: Listener): void {
    if (type === "abort" && !this.#aborted) this.#listeners.add(listener);
  }

  removeEventListener(type: string, listener: Listener): void {
    if (type === "abort") this.#listeners.delete(listener);
  }
}

export const aSignal: Rule = ["an AbortSignal", (value) => value instanceof AbortSignal];

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}
