import { check, type Rule } from "../internal/check.js";
import { fromUtf8, fromValidUtf8, toUtf8 } from "../internal/glue.js";

export type Bytes = ArrayBuffer | ArrayBufferView;

const someBytes: Rule = ["bytes", (value) => value instanceof ArrayBuffer || ArrayBuffer.isView(value)];

export const viewOf = (bytes: Bytes): Uint8Array =>
  bytes instanceof ArrayBuffer ? new Uint8Array(bytes) : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function concatenate(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const all = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array<ArrayBuffer> {
    return new Uint8Array(toUtf8(text.toWellFormed()));
  }
}

/** Counts the bytes at the end that begin a character and do not finish it. */
function unfinished(bytes: Uint8Array): number {
  for (let count = 1; count <= 3; count++) {
    const byte = bytes.at(-count) ?? 0;
    if (byte >= 0xc0) return count < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? count : 0;
    if (byte < 0x80) break;
  }
  return 0;
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = new Uint8Array();
  #atStart = true;

  constructor(encoding = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(encoding)) throw new RangeError(`TextDecoder has only UTF-8, and not ${encoding}`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: Bytes = new Uint8Array(), { stream = false } = {}): string {
    check("the input of decode", input, someBytes);
    const bytes = concatenate([this.#held, viewOf(input)]);
    const end = bytes.length - (stream ? unfinished(bytes) : 0);
    const whole = bytes.buffer.slice(0, end);
    this.#held = bytes.slice(end);
    const text = this.fatal ? fromValidUtf8("the text", whole) : fromUtf8(whole);
    const hasByteOrderMark = this.#atStart && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#atStart = !stream || (this.#atStart && end === 0);
    return hasByteOrderMark ? text.slice(1) : text;
  }
}
