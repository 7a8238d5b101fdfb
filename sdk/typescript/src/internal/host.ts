// Calls to the host.
import { Failure } from "../failure.js";
import { decodeFailure } from "./errors.js";
import { command, read, toUtf8, type Command } from "./glue.js";
import { encode } from "./json.js";
import { translate, whereAmI } from "./stack.js";

const nothing = new ArrayBuffer(0);

/** Returns the reply, or throws the host's error as a Failure. A head that is not bytes is encoded. */
export function call(name: Command, head?: object, body = nothing): ArrayBuffer {
  const length = command(name, head instanceof ArrayBuffer ? head : head ? encode(head) : nothing, body);
  if (length >= 0) return read(length);
  const failure = decodeFailure(read(-length));
  if (failure.type === "mismatch") command("answer", nothing, encode(whereAmI()));
  throw failure;
}

/** For calls whose failure is no fault. It reports whether the call succeeded. */
export function tell(name: Command, head?: object, body?: ArrayBuffer): boolean {
  try {
    call(name, head, body);
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return false;
  }
}

export function log(text: string): void {
  tell("log", undefined, toUtf8(translate(text).trimEnd()));
}
