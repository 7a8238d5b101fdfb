// Where the code is running, and what it may do there.
import { Failure } from "../failure.js";
import { AbortController, type AbortSignal } from "../web/abort.js";
import { aName, check } from "./check.js";
import { decodeFailure } from "./errors.js";
import { Kind, loop, onEvent } from "./loop.js";

type Place = "while the module loads" | "in a workflow" | "in an activity";

let place: Place = "while the module loads";
let controller = new AbortController();

onEvent(Kind.cancel, ({ body }) => {
  controller.abort(body.byteLength > 0 ? decodeFailure(body) : new Failure("cancelled", { type: "cancelled" }));
});

/** Begins a run or an attempt, and returns the signal that its cancellation aborts. */
export function enter(next: Place): AbortSignal {
  place = next;
  controller = new AbortController();
  return controller.signal;
}

export const cancellation = (): AbortSignal => controller.signal;

export const isIn = (where: Place): boolean => place === where;

/** A call in the wrong place is a bug, so its error is not a Failure. */
export function requirePlace(call: string, ...allowed: Place[]): void {
  if (!allowed.includes(place)) throw new TypeError(`${call} works only ${allowed.join(" or ")}, but was called ${place}`);
}

export function requireWritable(): void {
  if (loop.readOnly) throw new Failure("a query or a validator may neither change the run nor wait", { type: "read_only", nonRetryable: true });
}

/** Begins each call that gives a workflow's command, or waits for one of its inputs. */
export function requireLiveWorkflow(call: string): void {
  requirePlace(call, "in a workflow");
  requireWritable();
}

export function requireName(kind: string, name: unknown): void {
  check(`the name of the ${kind}`, name, aName);
}
