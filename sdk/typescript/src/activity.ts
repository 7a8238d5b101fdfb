import { runAttempt, type Attempt } from "./attempt.js";
import { aCount, aFunction, aName, aPause, aTimeout, check, checkNoMore, checkOptions, type Rules } from "./internal/check.js";
import { typeOfName } from "./internal/errors.js";
import { decodeArguments, encode, encodeArguments } from "./internal/json.js";
import { requireLiveWorkflow, requireName } from "./internal/place.js";
import { register } from "./internal/registry.js";
import { Step } from "./internal/steps.js";
import { wholeMs } from "./internal/timers.js";
import { throwIfCancelled, waitRules, type WaitOptions } from "./internal/waits.js";

export interface ActivityOptions extends WaitOptions {
  /** 10 by default, and Infinity for no limit. */
  maxAttempts?: number;
  /** The first wait between attempts, which doubles. A second by default. */
  firstBackoffMs?: number;
  /** A minute by default. */
  longestBackoffMs?: number;
  /** For each attempt. Five minutes by default, and Infinity for no limit. */
  attemptTimeoutMs?: number;
  /** For all attempts and the waits between them. */
  totalTimeoutMs?: number;
  /** The longest time without a heartbeat. */
  heartbeatTimeoutMs?: number;
  /** Types of Failure, or names of errors, that stop the retries. */
  nonRetryableTypes?: readonly string[];
  /** The task queue of a remote activity. */
  queue?: string;
}

export interface Activity<In, Out> {
  readonly name: string;
  /**
   * Schedules the activity at once, and gives its result or its last Failure. A cancellation asks it to
   * stop and still waits for its outcome, which may be a success.
   */
  run(input: In, options?: ActivityOptions): Promise<Out>;
}

const rules: Rules<ActivityOptions> = {
  ...waitRules,
  maxAttempts: aCount,
  firstBackoffMs: aPause,
  longestBackoffMs: aPause,
  attemptTimeoutMs: aTimeout,
  totalTimeoutMs: aTimeout,
  heartbeatTimeoutMs: aTimeout,
  nonRetryableTypes: ["a list of strings", (value) => Array.isArray(value) && value.every((type) => typeof type === "string")],
  queue: aName,
};

function checkSandboxed(what: string, { queue, nonRetryableTypes = [] }: ActivityOptions): void {
  if (queue) throw new TypeError(`${what} runs in the sandbox, and so takes no queue`);
  const name = nonRetryableTypes.find((type) => typeOfName(type) !== type);
  if (name) throw new TypeError(`nonRetryableTypes of ${what} has "${name}", but an error of that name has the type "${typeOfName(name)}"`);
}

const noOptions: ActivityOptions = {};

function refer<In, Out>(name: string, remote: boolean): Activity<In, Out> {
  const what = `the activity "${name}"`;
  const plainHead = encode({ name, remote });
  const headOf = (options: ActivityOptions) => {
    checkOptions(what, options, rules);
    if (!remote) checkSandboxed(what, options);
    return {
      name,
      remote,
      queue: options.queue,
      max_attempts: options.maxAttempts === Infinity ? -1 : options.maxAttempts,
      first_backoff_ms: wholeMs(options.firstBackoffMs),
      longest_backoff_ms: wholeMs(options.longestBackoffMs),
      attempt_timeout_ms: wholeMs(options.attemptTimeoutMs),
      total_timeout_ms: wholeMs(options.totalTimeoutMs),
      heartbeat_timeout_ms: wholeMs(options.heartbeatTimeoutMs),
      non_retryable_types: options.nonRetryableTypes,
    };
  };
  return {
    name,
    async run(input, options = noOptions, ...surplus: []) {
      requireLiveWorkflow(what);
      const head = options === noOptions ? plainHead : headOf(options);
      checkNoMore(what, surplus);
      throwIfCancelled(options);
      return await new Step("activity", head, encodeArguments(input)).result(what, options);
    },
  };
}

/**
 * Declares an activity that runs in the sandbox. Call it while the module loads. fn runs at least once, so
 * make it safe to repeat. Whatever it throws fails the attempt.
 */
export function activity<In = void, Out = void>(
  name: string,
  fn: (input: In, attempt: Attempt) => Out | Promise<Out>,
  ...surplus: []
): Activity<In, Out> {
  check("the second argument of activity", fn, aFunction);
  checkNoMore("activity", surplus);
  register("activity", name, (args) => {
    void runAttempt((attempt) => fn(decodeArguments(args) as In, attempt));
  });
  return refer(name, false);
}

/** Refers to an activity that a worker runs. */
export function remoteActivity<In = unknown, Out = unknown>(name: string, ...surplus: []): Activity<In, Out> {
  checkNoMore("remoteActivity", surplus);
  requireName("activity", name);
  return refer(name, true);
}
