import { listen, takeSignal, unreadCount } from "./internal/backlog.js";
import { log } from "./internal/host.js";
import { encodeArguments } from "./internal/json.js";
import { requireLiveWorkflow, requireName } from "./internal/place.js";
import { parseInput, type InputOptions } from "./internal/registry.js";
import { Step } from "./internal/steps.js";
import { notYet, throwIfCancelled, waitFor, type WaitOptions } from "./internal/waits.js";

/** The signals of one name, oldest first. `for await` receives them one after the other. */
export interface Signals<T> extends AsyncIterable<T> {
  /** Takes the next. One that loses a Promise.race still takes it, so cancel it, or race `ready`. */
  receive(options?: WaitOptions): Promise<T>;
  /** Waits until one is pending, and takes none. */
  ready(options?: WaitOptions): Promise<void>;
  /** Counts those that are unread. */
  pending(): number;
}

/**
 * Refers to the signals of a name, including those that came before the call. It may be kept anywhere.
 * A signal that `parse` throws for is skipped and logged.
 */
export function signals<T = unknown>(name: string, options: InputOptions<T> = {}): Signals<T> {
  requireName("signal", name);
  const what = `the signal "${name}"`;
  const take = () => {
    for (let args; (args = takeSignal(name)); ) {
      const parsed = parseInput(what, args, options);
      if ("input" in parsed) return parsed.input;
      log(`skipped a signal, as ${parsed.message}`);
    }
    return notYet;
  };
  const listenFor = async <V>(poll: () => V | typeof notYet, waitOptions: WaitOptions = {}) => {
    requireLiveWorkflow(what);
    listen(name);
    return await waitFor(what, waitOptions, poll);
  };
  return {
    receive: (waitOptions) => listenFor<T>(take, waitOptions),
    ready: (waitOptions) => listenFor<undefined>(() => (unreadCount(name) > 0 ? undefined : notYet), waitOptions),
    pending: () => unreadCount(name),
    [Symbol.asyncIterator]: () => ({ next: async () => ({ value: await listenFor<T>(take) }) }),
  };
}

/** Signals another workflow, and waits until that has the signal. It fails if the ID has no open run. */
export async function sendSignal(workflowId: string, name: string, input?: unknown, options: WaitOptions = {}): Promise<void> {
  requireLiveWorkflow("sendSignal");
  throwIfCancelled(options);
  await new Step("signal", { target: workflowId, name }, encodeArguments(input)).result(`the delivery of "${name}"`, options);
}
