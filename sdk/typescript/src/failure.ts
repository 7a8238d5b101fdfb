import { aBoolean, anything, aString, checkOptions, type Rules } from "./internal/check.js";

export interface FailureOptions {
  /** What callers branch on. */
  type?: string;
  /** Stops the retries of an activity. */
  nonRetryable?: boolean;
  /** Any JSON value. */
  details?: unknown;
  /** A Failure here supplies the options that are left out, and the step at which a redrive resumes. */
  cause?: unknown;
}

const rules: Rules<FailureOptions> = { type: aString, nonRetryable: aBoolean, details: anything, cause: anything };

/**
 * The one kind of error that crosses from an activity to its workflow, or from a workflow to its caller.
 * Thrown from a workflow, it fails the run. Any other error blocks the run, unless a Failure is its cause.
 */
export class Failure extends Error {
  override readonly name: string = "Failure";
  /** Such as "cancelled" or "timeout", or empty. */
  readonly type: string;
  readonly nonRetryable: boolean;
  readonly details: unknown;

  constructor(message: string, options: FailureOptions = {}) {
    checkOptions("Failure", options, rules);
    super(message, "cause" in options ? { cause: options.cause } : {});
    const cause = options.cause instanceof Failure ? options.cause : undefined;
    this.type = options.type ?? cause?.type ?? "";
    this.nonRetryable = options.nonRetryable ?? cause?.nonRetryable ?? false;
    this.details = options.details ?? cause?.details;
  }
}
