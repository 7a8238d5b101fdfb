import { Failure, sideEffect, workflow } from "reprise";
import { cases } from "./cases.js";

class Account {
  readonly #balance = 5;

  get balance(): number {
    return this.#balance;
  }
}

class Point {
  x = 1;

  double(): number {
    return this.x * 2;
  }
}

const sent = (value: unknown) => () => sideEffect(() => ({ first: { fine: [{}] }, in: [value] }));
const circle = new Error("round");
circle.cause = circle;

cases("value", {
  error: () => Object.assign(new RangeError("too far", { cause: new Error("no fuel") }), { code: 7 }),
  settled: () => Promise.allSettled([Promise.reject(new Failure("sold out", { type: "stock" }))]),
  aggregate: () => new AggregateError([new Error("one")], "all"),
  ordinary() {
    const point = new Point();
    return [point, point, new Date(0), Object.create(null) as object, { gone: undefined }];
  },
  RegExp: sent(/a/),
  iterator: sent([1].values()),
  generator: sent((function* () { yield 1; })()),
  Float32Array: sent(Float32Array.of(1)),
  DataView: sent(new DataView(new ArrayBuffer(1))),
  WeakMap: sent(new WeakMap()),
  Headers: sent(new Headers({ a: "b" })),
  AbortSignal: sent(AbortSignal.abort()),
  private: sent(new Account()),
  function: sent(() => 1),
  symbol: sent(Symbol("s")),
  date: sent(new Date(NaN)),
  NaN: sent(NaN),
  boxed: sent(Object(NaN)),
  circle: sent(circle),
  fatal: () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0x61, 0xff)),
  "fatal and valid": () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xef, 0xbf, 0xbd)) === "\ufffd",
  ignoreBOM: () => new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.of(0xef, 0xbb, 0xbf)).length,
});

workflow("accept", (input: unknown) => typeof input);

cases("locale", {
  toLocaleString: () => new Date(0).toLocaleString("en-US", { timeZone: "Asia/Tokyo" }),
  toLocaleDateString: () => new Date(0).toLocaleDateString(),
  toLocaleTimeString: () => new Date(0).toLocaleTimeString(),
  number: () => (1234.5).toLocaleString("de-DE"),
  bigint: () => 1234n.toLocaleString(),
  array: () => [1234].toLocaleString(),
  "typed array": () => Int32Array.of(1234).toLocaleString(),
  localeCompare: () => "a".localeCompare("B"),
  toLocaleUpperCase: () => "i".toLocaleUpperCase("tr"),
  toLocaleLowerCase: () => "I".toLocaleLowerCase("tr"),
  "no locale": () => "i".toLocaleUpperCase() + "I".toLocaleLowerCase(),
});
