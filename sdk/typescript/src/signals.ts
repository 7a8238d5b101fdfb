import { listen, takeSignal, unreadCount } from "./internal/backlog.js";
import { aName, check, checkOptions } from "./internal/check.js";
import { encodeArguments } from "./internal/json.js";
import { requireLiveWorkflow, requireName } from "./internal/place.js";
import { inputRules, parseInput, type InputOptions } from "./internal/registry.js";
import { Step } from "./internal/steps.js";
import { notYet, throwIfCancelled, waitForInput, waitRules, type WaitOptions } from "./internal/waits.js";

/** The signals of one name, oldest first. `for await` receives them one after the other. */
export interface Signals<T> extends AsyncIterable<T> {
  /** Takes the next. One that has lost a race takes nothing, unless it is awaited again. */
  receive(options?: WaitOptions): Promise<T>;
  /** Waits until one is pending, and takes none. */
  ready(options?: WaitOptions): Promise<void>;
  /** Counts those that are unread. */
  pending(): number;
}

/**
 * Refers to the signals of a name, including those that came before the call. It may be kept anywhere.
 * Once the workflow has waited for the name, a signal that `parse` throws for is refused. One that came before is skipped.
 */
export function signals<T = unknown>(name: string, options: InputOptions<T> = {}): Signals<T> {
  requireName("signal", name);
  checkOptions("signals", options, inputRules);
  const what = `the signal "${name}"`;
  const listener = (args: ArrayBuffer) => parseInput(what, args, options);
  const beginListening = () => {
    listen(name, listener);
  };
  const take = () => (takeSignal(name, listener) ?? { input: notYet }).input as T | typeof notYet;
  const receive = (waitOptions: WaitOptions = {}) => waitForInput<T>("receive", what, waitOptions, take, beginListening);
  return {
    receive,
    ready: (waitOptions = {}) => waitForInput<undefined>("ready", what, waitOptions, () => (unreadCount(name) > 0 ? undefined : notYet), beginListening),
    pending: () => unreadCount(name),
    [Symbol.asyncIterator]: () => ({ next: () => receive().then((value) => ({ value })) }),
  };
}

/** Signals another workflow, and waits until that has the signal. It fails if the ID has no open run. */
export async function sendSignal(workflowId: string, name: string, input?: unknown, options: WaitOptions = {}): Promise<void> {
  requireLiveWorkflow("sendSignal");
  check("the workflow ID of sendSignal", workflowId, aName);
  requireName("signal", name);
  checkOptions("sendSignal", options, waitRules);
  throwIfCancelled(options);
  await new Step("signal", { target: workflowId, name }, encodeArguments(input)).result(`the delivery of "${name}"`, options);
}
