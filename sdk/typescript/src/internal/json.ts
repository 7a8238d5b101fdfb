// JSON in which no value changes silently.
import { fromUtf8, fromValidUtf8, toUtf8 } from "./glue.js";

// These are as QuickJS has them, which TypeScript's library does not say yet.
const json = JSON as unknown as {
  rawJSON(text: string): unknown;
  stringify(value: unknown, replace: (this: Record<string, unknown>, key: string, value: unknown) => unknown): string | undefined;
  parse(text: string, revive: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
};
const base64 = {
  decode: (text: string) => (Uint8Array as unknown as { fromBase64(text: string): Uint8Array }).fromBase64(text),
  encode: (bytes: Uint8Array) => (bytes as unknown as { toBase64(): string }).toBase64(),
};

/** From 1e21 on, JSON.stringify writes an exponent, and so no one takes the number for an exact integer. */
const isDoubtful = (n: number) => Math.abs(n) > Number.MAX_SAFE_INTEGER && Math.abs(n) < 1e21;

/** Names the kind of an object whose content JSON.stringify would not see. */
function opaqueKind(value: object): string | undefined {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (Array.isArray(value)) return undefined;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (tag !== "Object") return tag;
  const isClass = prototype !== null && prototype !== Object.prototype;
  if (Symbol.iterator in value || Symbol.asyncIterator in value) return isClass ? value.constructor.name : "iterable";
  // Methods or getters with no member to work on: the state is private.
  return isClass && Object.keys(value).length === 0 && Reflect.ownKeys(prototype).length > 1 ? value.constructor.name : undefined;
}

/** An error's name, message and cause are not among the members that JSON.stringify sees. */
export function membersOf(error: Error): Record<string, unknown> {
  const head = { name: nameOf(error), message: error.message };
  return { ...head, ...Object.fromEntries(Object.entries(error)), ...head, errors: (error as { errors?: unknown }).errors, cause: error.cause };
}

/** A class that sets no name of its own goes by that of the class, to which esbuild may have added an underscore. */
export function nameOf(error: Error): string {
  const isInherited = error.name === "Error" || error.name === "Failure";
  return (isInherited && error.constructor.name.replace(/^_/, "")) || error.name;
}

/** Returns what stands for a value in JSON, or throws the reason why nothing can. `given` is the value before its toJSON. */
function replace(value: unknown, given: unknown, refuse: (why: string) => never): unknown {
  if (typeof value === "number") {
    if (isDoubtful(value)) refuse(`the number ${value} is past 2^53 and may have been rounded, so use a bigint`);
    if (!Number.isFinite(value)) refuse(`JSON has no ${value}`);
  } else if (typeof value === "bigint") {
    return json.rawJSON(String(value));
  } else if (typeof value === "function" || typeof value === "symbol") {
    refuse(`JSON has no ${typeof value}`);
  } else if (value === null) {
    if (given instanceof Date) refuse("the Date is invalid");
  } else if (typeof value === "object") {
    if (value instanceof Uint8Array) return { $type: "bytes", base64: base64.encode(value) };
    if (value instanceof Error) return membersOf(value);
    const kind = opaqueKind(value);
    if (kind !== undefined) refuse(`JSON has no ${kind}`);
  }
  return value;
}

export function stringify(root: unknown): string {
  /** The objects that enclose the value in hand, each with its key and what stands for it. */
  const trail: { key: string; value: unknown; written: unknown }[] = [];
  const refuse = (why: string): never => {
    const path = trail.slice(1).map(({ key }) => key).join(".");
    throw new TypeError(`cannot encode ${trail.length > 1 ? `the member "${path}"` : "the value"}: ${why}`);
  };
  return json.stringify(root, function (key, value) {
    if (typeof value === "string" || typeof value === "boolean" || value === undefined || Number.isSafeInteger(value)) return value;
    while (trail.length > 0 && trail.at(-1)?.written !== this) trail.pop();
    const isCircular = trail.some((outer) => outer.value === value);
    const step = { key, value, written: value as unknown };
    trail.push(step);
    if (isCircular) refuse("it contains itself");
    return (step.written = replace(value, value === null && this[key], refuse));
  }) ?? "null";
}

export const encode = (value: unknown): ArrayBuffer => toUtf8(stringify(value));

export const encodeArguments = (input: unknown): ArrayBuffer => toUtf8(`[${stringify(input)}]`);

function needsReviving(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && ("$type" in value || Object.values(value).some(needsReviving));
}

/** Reads the text of a number, since the value that JSON.parse made of it is rounded. */
function wholePart(source: string): bigint {
  const [mantissa = "", exponent = "0"] = source.split(/e/i);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const [digits, length] = [whole + fraction, whole.length + Number(exponent)];
  return BigInt(digits.padEnd(length, "0").slice(0, length));
}

function revive(_key: string, value: unknown, context: { source: string }): unknown {
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    if (/^-?\d+$/.test(context.source)) return BigInt(context.source);
    // Such as 1e18, which as a number could not be sent on.
    if (isDoubtful(value)) return wholePart(context.source);
  }
  return typeof value === "object" && value !== null ? (taggedBytes(value) ?? value) : value;
}

function taggedBytes(value: { $type?: unknown; base64?: unknown }): Uint8Array | undefined {
  if (value.$type !== "bytes" || typeof value.base64 !== "string" || Object.keys(value).length !== 2) return undefined;
  try {
    const bytes = base64.decode(value.base64);
    return base64.encode(bytes) === value.base64 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

export function parse(text: string, reviver = revive): unknown {
  const value: unknown = JSON.parse(text);
  // A reviver is slow, and few payloads need one.
  return needsReviving(value) ? json.parse(text, reviver) : value;
}

export const decode = (bytes: ArrayBuffer): unknown => (bytes.byteLength > 0 ? parse(fromUtf8(bytes)) : undefined);

/** Is decode for an input, which can be refused if it would not arrive as it was sent. */
export function decodeArguments(bytes: ArrayBuffer): unknown {
  const list = parse(fromValidUtf8("the input", bytes) || "[]", (key, value, context) => {
    const revived = revive(key, value, context);
    if (revived === Infinity || revived === -Infinity) throw new TypeError(`${context.source} is too large for a number`);
    return revived;
  });
  return (list as unknown[])[0];
}
