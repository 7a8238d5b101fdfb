import { Failure } from "./failure.js";
import { checkNoMore } from "./internal/check.js";
import { bugNames, isFailure, messageOf, toWire, type WireError } from "./internal/errors.js";
import { fromValidUtf8 } from "./internal/glue.js";
import { call, tell } from "./internal/host.js";
import { inspect } from "./internal/inspect.js";
import { decode, encode } from "./internal/json.js";
import { enter, requireName } from "./internal/place.js";
import { warnOfUnhandled } from "./internal/rejections.js";
import { stackOf } from "./internal/stack.js";
import type { AbortSignal } from "./web/abort.js";

/** One try of an activity. */
export interface Attempt {
  /** Counts from 1. */
  readonly number: number;
  /** The same on every attempt. Pass it on as an idempotency key. */
  readonly key: string;
  readonly workflowId: string;
  readonly runId: string;
  /** The settings from `--env K=V`. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The progress that an earlier attempt saved, or undefined. */
  readonly lastHeartbeat: unknown;
  /** Aborts when the attempt is asked to stop. `sleep` and `fetch` heed it by themselves. */
  readonly signal: AbortSignal;
  /** Reads a secret that `--secret NAME` allowed, as UTF-8. */
  secret(name: string): string;
  /** Shows that the attempt is alive, and saves its progress. It throws once the attempt is asked to stop. */
  heartbeat(progress?: unknown): void;
  /** Adds a chunk to an output stream, and returns once it is stored. */
  emit(stream: string, chunk: unknown): void;
}

interface WireInfo {
  attempt: number;
  key: string;
  workflow_id: string;
  run_id: string;
  env?: Record<string, string>;
  heartbeat?: unknown;
}

function describeFailure(error: unknown): WireError {
  const wire = { ...toWire(error), stack: stackOf(error) };
  const isBug = !isFailure(error) && error instanceof Error && bugNames.includes(error.name);
  return isBug ? { ...wire, type: "crashed", message: inspect(error) } : wire;
}

function complete(result: unknown): void {
  warnOfUnhandled();
  try {
    call("complete", undefined, encode(result));
  } catch (error) {
    throw new Failure(`the result cannot be recorded: ${messageOf(error)}`, { nonRetryable: true, cause: error });
  }
}

export async function runAttempt(work: (attempt: Attempt) => unknown): Promise<void> {
  let ended = false;
  // The instance may serve another attempt, to which the host would put down a late call.
  const callWhileLive: typeof call = (...command) => {
    if (ended) throw new Failure("the activity's attempt has ended", { type: "cancelled" });
    return call(...command);
  };
  try {
    const wire = decode(call("info")) as WireInfo;
    complete(await work({
      number: wire.attempt,
      key: wire.key,
      workflowId: wire.workflow_id,
      runId: wire.run_id,
      env: wire.env ?? {},
      lastHeartbeat: wire.heartbeat,
      signal: enter("in an activity"),
      secret(name) {
        requireName("secret", name);
        return fromValidUtf8(`the secret "${name}"`, callWhileLive("secret", { name }));
      },
      heartbeat(progress, ...surplus: []) {
        checkNoMore("heartbeat", surplus);
        callWhileLive("heartbeat", undefined, encode(progress));
      },
      emit(name, chunk, ...surplus: []) {
        requireName("stream", name);
        checkNoMore("emit", surplus);
        callWhileLive("emit", { name }, encode(chunk));
      },
    }));
  } catch (error) {
    warnOfUnhandled();
    tell("fail", describeFailure(error));
  }
  ended = true;
}
