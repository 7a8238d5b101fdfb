// JSON in which no value changes silently.
import { fromUtf8, toUtf8 } from "./glue.js";

// These are as QuickJS has them, which TypeScript's library does not say yet.
const json = JSON as unknown as {
  rawJSON(text: string): unknown;
  stringify(value: unknown, replace: (key: string, value: unknown) => unknown): string | undefined;
  parse(text: string, revive: (key: string, value: unknown, context: { source: string }) => unknown): unknown;
};
const base64 = {
  decode: (text: string) => (Uint8Array as unknown as { fromBase64(text: string): Uint8Array }).fromBase64(text),
  encode: (bytes: Uint8Array) => (bytes as unknown as { toBase64(): string }).toBase64(),
};

/** From 1e21 on, JSON.stringify writes an exponent, and so no one takes the number for an exact integer. */
const isDoubtful = (n: number) => Math.abs(n) > Number.MAX_SAFE_INTEGER && Math.abs(n) < 1e21;

function replace(key: string, value: unknown): unknown {
  if (typeof value === "number") {
    if (isDoubtful(value)) refuse(key, `the number ${value} is past 2^53 and may have been rounded, so use a bigint`);
    if (!Number.isFinite(value)) refuse(key, `JSON has no ${value}`);
  } else if (typeof value === "bigint") {
    return json.rawJSON(String(value));
  } else if (typeof value === "object") {
    if (value instanceof Uint8Array) return { $type: "bytes", base64: base64.encode(value) };
    if (value instanceof Map || value instanceof Set || value instanceof Promise || value instanceof ArrayBuffer) {
      refuse(key, `JSON has no ${value.constructor.name}`);
    }
  }
  return value;
}

function refuse(key: string, why: string): never {
  throw new TypeError(`cannot encode ${key === "" ? "the value" : `the member "${key}"`}: ${why}`);
}

export const stringify = (value: unknown): string => json.stringify(value, replace) ?? "null";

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

export function parse(text: string): unknown {
  const value: unknown = JSON.parse(text);
  // A reviver is slow, and few payloads need one.
  return needsReviving(value) ? json.parse(text, revive) : value;
}

export const decode = (bytes: ArrayBuffer): unknown => (bytes.byteLength > 0 ? parse(fromUtf8(bytes)) : undefined);

export const decodeArguments = (bytes: ArrayBuffer): unknown => (decode(bytes) as unknown[] | undefined)?.[0];
