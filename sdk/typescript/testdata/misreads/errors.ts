import { activity, Failure, workflow } from "reprise";

class Overdrawn extends Error {
  override name = "OverdrawnError";
  code = "E42";
}

class Unnamed extends Error {}
class Declined extends Failure {}

class BadRow extends TypeError {
  override name = "BadRow";
}

const errors: Record<string, (message: string) => Error> = {
  custom: (message) => new Overdrawn(message, { cause: new RangeError("below zero", { cause: "a fee" }) }),
  unnamed: (message) => new Unnamed(message),
  "kind of Failure": (message) => new Declined(message),
  "kind of TypeError": (message) => new BadRow(message),
  "around a Failure": (message) => new Overdrawn(message, { cause: new Failure("refused", { type: "http" }) }),
  "Failure with a cause": (message) => new Failure(message, { type: "Unnamed", cause: new Error("deep") }),
  "odd members": (message) => Object.assign(new Unnamed(message), { code: "E1", socket: new Map(), dump: "x".repeat(5 << 20) }),
  plain: (message) => new Error(message),
};

const raise = activity("raise", (name: string, attempt) => {
  throw errors[name]?.(`attempt ${attempt.number}`) ?? new Error("no such error");
});

workflow("error", (name: string) =>
  raise.run(name, { maxAttempts: 2, firstBackoffMs: 1, nonRetryableTypes: ["OverdrawnError", "Unnamed", "Declined", "BadRow"] }).catch((error: unknown) => {
    const { type, message, code = "" } = error as Failure & { code?: string };
    const parts: unknown[] = [type, message, code];
    for (let link = error; link instanceof Error && link.cause; link = link.cause) parts.push(link.cause);
    return parts.join("|");
  }));
