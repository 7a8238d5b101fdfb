// What build/glue.wat does for JavaScript. The numbers are those of its host_call.

declare const $host: (operation: number, first: unknown, second?: unknown) => unknown;

/** The ABI's functions that take a head and a body, in the order of the glue's $command. */
const commands = [
  "complete", "fail", "refuse", "info", "log", "activity", "cancel_step", "backlog", "child", "signal", "side_effect",
  "patched", "finish_update", "continue_as_new", "send", "publish", "receive", "peek", "count", "answer", "heartbeat",
  "emit", "secret", "http_send", "http_read", "http_close", "set_attributes",
] as const;

export type Command = (typeof commands)[number];

/** Returns the bytes that wait in the host, of which there must be just this many. */
export function read(length: number): ArrayBuffer {
  const bytes = new ArrayBuffer(length);
  if (length > 0) $host(0, bytes);
  return bytes;
}

export const nowMicros = (): number => $host(1, null) as number;

export function randomBytes(length: number): ArrayBuffer {
  const bytes = new ArrayBuffer(length);
  $host(2, bytes);
  return bytes;
}

export const toUtf8 = (text: string): ArrayBuffer => $host(3, text) as ArrayBuffer;

export const fromUtf8 = (bytes: ArrayBuffer): string => $host(4, bytes) as string;

/** Throws where fromUtf8 would put U+FFFD for bad bytes. */
export function fromValidUtf8(what: string, bytes: ArrayBuffer): string {
  const text = fromUtf8(bytes);
  if (text.isWellFormed() && !text.includes("\ufffd")) return text;
  const [given, again] = [new Uint8Array(bytes), new Uint8Array(toUtf8(text.toWellFormed()))];
  if (given.length !== again.length || given.some((byte, i) => byte !== again[i])) throw new TypeError(`${what} is not valid UTF-8`);
  return text;
}

/** Runs one microtask, and reports whether there was one. */
export const runJob = (): boolean => $host(5, null) !== 0;

export const die = (lastWords: string): never => $host(6, lastWords) as never;

export const command = (name: Command, head: ArrayBuffer, body: ArrayBuffer): number =>
  $host(7 + commands.indexOf(name), head, body) as number;
