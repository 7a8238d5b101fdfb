import { Buffer } from "node:buffer";
import { number, Reader } from "./binary.mjs";

const [call, callIndirect, globalGet, globalSet, branchTable, f32Const, f64Const, bulk] = [0x10, 0x11, 0x23, 0x24, 0x0e, 0x43, 0x44, 0xfc];
const memoryInit = 8;
const within = (op, first, last) => op >= first && op <= last;

/** Counts the immediates of an instruction that has only numbers, none of which the linker changes. */
function plainImmediates(op) {
  if (op === callIndirect || within(op, 0x28, 0x3e)) return 2; // loads and stores
  if (within(op, 0x02, 0x04) || within(op, 0x0c, 0x0d) || within(op, 0x20, 0x22) || within(op, 0x3f, 0x42)) return 1;
  if (op <= 0x01 || op === 0x05 || op === 0x0b || op === 0x0f || within(op, 0x1a, 0x1b) || within(op, 0x45, 0xc4)) return 0;
  throw new Error(`the linker does not know the instruction 0x${op.toString(16)}`);
}

function bulkImmediates(op) {
  const count = op < memoryInit ? 0 : { 10: 2, 11: 1 }[op]; // conversions, memory.copy and memory.fill
  if (count === undefined) throw new Error(`the linker does not know the instruction 0xfc ${op}`);
  return count;
}

/** Returns a function's body with its indices of functions, globals and data segments mapped. Those of types stay. */
export function relocate(body, { func, global, data }) {
  const r = new Reader(body);
  const parts = [];
  let copied = 0;
  const replace = (map) => {
    parts.push(body.subarray(copied, r.at), number(map(r.number())));
    copied = r.at;
  };
  const skip = (count) => {
    while (count-- > 0) r.number();
  };
  skip(2 * r.number()); // locals
  while (!r.done) {
    const op = r.byte();
    if (op === call) replace(func);
    else if (op === globalGet || op === globalSet) replace(global);
    else if (op === branchTable) skip(r.number() + 1);
    else if (op === f32Const) r.take(4);
    else if (op === f64Const) r.take(8);
    else if (op !== bulk) skip(plainImmediates(op));
    else {
      const bulkOp = r.number();
      if (bulkOp === memoryInit) replace(data);
      skip(bulkOp === memoryInit ? 1 : bulkImmediates(bulkOp));
    }
  }
  return Buffer.concat([...parts, body.subarray(copied)]);
}
