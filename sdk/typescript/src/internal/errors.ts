// Errors as they cross the ABI.
import { Failure } from "../failure.js";
import { inspect } from "./inspect.js";
import { decode, membersOf, nameOf, parse, stringify } from "./json.js";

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

/** The names of the errors that crash an attempt. */
export const bugNames = ["TypeError", "ReferenceError", "RangeError", "SyntaxError"];

/** These tell nothing that a caller could branch on. */
const typelessNames = ["Error", "Failure", "AggregateError", ...bugNames];

/** Keeps a stray member, such as a whole response, from taking a failure past the host's limit. */
const maxMemberLength = 8192;
const maxCauses = 8;

/** Returns the type that an error of a name has, when it is thrown from an activity. */
export const typeOfName = (name: string): string =>
  abortTypes.get(name) ?? (bugNames.includes(name) ? "crashed" : typelessNames.includes(name) ? "" : name);

interface Members extends Record<string, unknown> {
  name: string;
  message: string;
}

const areMembers = (value: unknown): value is Members =>
  typeof (value as Partial<Members> | null)?.name === "string" && typeof (value as Members).message === "string";

/** Gives an error the members and the causes that `carried` took from the one that was thrown. */
function restore<E extends Error>(error: E, { cause, ...members }: Members): E {
  for (const [key, value] of Object.entries(members)) if (!(key in error)) Object.assign(error, { [key]: value });
  if (cause !== undefined) error.cause = areMembers(cause) ? restore(Object.assign(new Error(cause.message), { name: cause.name }), cause) : cause;
  return error;
}

/** Is membersOf that never fails to encode. */
function carried(error: Error, depth = 0): Record<string, unknown> {
  const carry = (value: unknown): unknown => {
    if (value instanceof Error) return depth < maxCauses && value === error.cause ? carried(value, depth + 1) : inspect(value);
    try {
      const text = stringify(value);
      return text.length > maxMemberLength ? `(left out: ${text.length} characters)` : parse(text);
    } catch (why) {
      return `(left out: ${messageOf(why)})`;
    }
  };
  return Object.fromEntries(Object.entries(membersOf(error)).filter(([, value]) => value !== undefined).map(([key, value]) => [key, carry(value)]));
}

const knownMembers = ["name", "message", "type", "nonRetryable", "details"];

/** Reports whether an error has more to tell than the fields of a WireError hold. */
function hasMore(error: Error): boolean {
  const known = error instanceof Failure ? knownMembers : ["name", "message"];
  if (Object.keys(error).some((key) => !known.includes(key))) return true;
  return (error.cause !== undefined && !isFailure(error.cause)) || (error instanceof AggregateError && !isFailure(error));
}

export function decodeFailure(bytes: ArrayBuffer, step?: number): Failure {
  const { type = "", message, non_retryable = false, details } = decode(bytes) as WireError;
  // Only another deploy can allow what this one does not.
  const failure = new Failure(message, { type, details, nonRetryable: non_retryable || type === "not_allowed" });
  if (areMembers(details) && (details.name === type || /Error$|^Failure$/.test(details.name))) restore(failure, details);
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

/** The outermost name counts, as far in as the first Failure. A cancellation stays one, whatever wraps it. */
function typeOf(chain: Error[], failure: Failure | undefined): string | undefined {
  const inner = failure?.type ?? chain.map((e) => abortTypes.get(e.name)).find(Boolean);
  if (inner === "cancelled") return inner;
  const outer = failure ? chain.slice(0, chain.indexOf(failure) + (failure.type ? 0 : 1)) : chain;
  const name = outer.map(nameOf).find((name) => !typelessNames.includes(name));
  return name === undefined ? inner : typeOfName(name);
}

export function toWire(error: unknown): WireError {
  const chain = chainOf(error);
  const failure = chain.find((e) => e instanceof Failure);
  const wire: WireError = {
    type: typeOf(chain, failure),
    message: messageOf(error) || (failure?.message ?? ""),
    non_retryable: failure?.nonRetryable,
  };
  // Details that the code gave stay as they are, unless an error with members of its own wraps them.
  const details = error instanceof Error && (error !== failure || failure.details === undefined) && hasMore(error) ? carried(error) : failure?.details;
  try {
    stringify(details);
    wire.details = details;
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
