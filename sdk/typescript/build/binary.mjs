// The primitives of WebAssembly's binary format.
import { Buffer } from "node:buffer";

export class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++];
  }

  /** Reads an unsigned LEB128, and serves to skip a signed one. */
  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  take(length) {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  sized() {
    return this.take(this.number());
  }

  name() {
    return Buffer.from(this.sized()).toString();
  }

  list(readItem) {
    return Array.from({ length: this.number() }, () => readItem(this));
  }

  rest() {
    return this.take(this.bytes.length - this.at);
  }
}

export function number(value) {
  const bytes = [];
  for (; value > 127; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

export const join = (...parts) => Buffer.concat(parts);
export const sized = (bytes) => join(number(bytes.length), bytes);
export const name = (text) => sized(Buffer.from(text));
export const list = (items) => Buffer.concat([number(items.length), ...items]);
