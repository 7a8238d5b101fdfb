// Each draw asks the host: a generator's state would be the same in every instance of the module.
import { randomBytes } from "../internal/glue.js";
import { requirePlace } from "../internal/place.js";

export function random(): number {
  const words = new DataView(randomBytes(8));
  return ((words.getUint32(0) >>> 11) * 2 ** 32 + words.getUint32(4)) / 2 ** 53;
}

// While the module loads, these would give every run the same key or ID.
export const crypto = {
  getRandomValues<T extends ArrayBufferView>(array: T): T {
    requirePlace("crypto.getRandomValues", "in a workflow", "in an activity");
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(new Uint8Array(randomBytes(array.byteLength)));
    return array;
  },

  randomUUID(): string {
    requirePlace("crypto.randomUUID", "in a workflow", "in an activity");
    const bytes = new DataView(randomBytes(16));
    bytes.setUint8(6, (bytes.getUint8(6) & 0x0f) | 0x40); // version 4
    bytes.setUint8(8, (bytes.getUint8(8) & 0x3f) | 0x80); // variant 1
    const hex = Array.from(new Uint8Array(bytes.buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");
    return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  },
};
