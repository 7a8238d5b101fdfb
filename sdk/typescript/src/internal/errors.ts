// Errors as they cross the ABI.
import { Failure } from "../failure.js";
import { inspect } from "./inspect.js";
import { decode, stringify } from "./json.js";

export interface WireError {
  type?: string | undefined;
  message: string;
  non_retryable?: boolean | undefined;
  details?: unknown;
  stack?: string | undefined;
  step?: number | undefined;
}

const failedSteps = new WeakMap<Error, number>();

/** The types of the errors with which an AbortSignal aborts by default. */
const abortTypes = new Map([["AbortError", "cancelled"], ["TimeoutError", "timeout"]]);

export function decodeFailure(bytes: ArrayBuffer, step?: number): Failure {
  const { type = "", message, non_retryable = false, details } = decode(bytes) as WireError;
  // Only another deploy can allow what this one does not.
  const failure = new Failure(message, { type, details, nonRetryable: non_retryable || type === "not_allowed" });
  if (step !== undefined) failedSteps.set(failure, step);
  return failure;
}

/** Lists an error and its causes, outermost first. */
function chainOf(error: unknown): Error[] {
  const chain = new Set<Error>();
  const visit = (link: unknown) => {
    if (!(link instanceof Error) || chain.has(link)) return;
    chain.add(link);
    visit(link.cause);
    if (link instanceof AggregateError) link.errors.forEach(visit);
  };
  visit(error);
  return [...chain];
}

/** Tells an outcome from a bug. */
export const isFailure = (error: unknown): boolean => chainOf(error).some((e) => e instanceof Failure || abortTypes.has(e.name));

export const failedStep = (error: unknown): number | undefined => chainOf(error).map((e) => failedSteps.get(e)).find(Boolean);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : inspect(error));

export function toWire(error: unknown): WireError {
  const chain = chainOf(error);
  const failure = chain.find((e) => e instanceof Failure);
  const wire: WireError = {
    type: failure?.type ?? chain.map((e) => abortTypes.get(e.name)).find(Boolean),
    message: messageOf(error) || (failure?.message ?? ""),
    non_retryable: failure?.nonRetryable,
  };
  try {
    stringify(failure?.details);
    wire.details = failure?.details;
  } catch (why) {
    // The failure matters more than its details do.
    wire.message += ` (its details were dropped: ${messageOf(why)})`;
  }
  return wire;
}

/** Returns what a wait rejects with when its AbortSignal has this reason. */
export function abortFailure(reason: unknown): Failure {
  const { type, message } = toWire(reason);
  return new Failure(message, { type: type === "timeout" ? type : "cancelled", cause: reason });
}
