// Calls that let new code meet an old history.
import { aFunction, check } from "./internal/check.js";
import { call } from "./internal/host.js";
import { decode, encode } from "./internal/json.js";
import { loop } from "./internal/loop.js";
import { requireLiveWorkflow, requireName, requirePlace } from "./internal/place.js";

const decisions = new Map<string, boolean>();

/**
 * Is false only while replaying a history that passed this point without the call. In a query or a
 * validator it repeats its last decision for the ID, or is true if there was none.
 */
export function patched(id: string): boolean {
  requirePlace("patched", "in a workflow");
  requireName("patch", id);
  if (!loop.readOnly) decisions.set(id, decode(call("patched", { name: id })) as boolean);
  return decisions.get(id) ?? true;
}

/** Records what fn returns. A replay calls fn too, but returns the recorded value. */
export function sideEffect<T>(fn: () => T): T {
  requireLiveWorkflow("sideEffect");
  check("the argument of sideEffect", fn, aFunction);
  return decode(call("side_effect", undefined, encode(fn()))) as T;
}
