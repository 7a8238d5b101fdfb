import { log } from "../internal/host.js";
import { inspect } from "../internal/inspect.js";

const describe = (value: unknown) => (value instanceof Error ? `${inspect(value)}\n${value.stack ?? ""}` : inspect(value));

const writer = (prefix: string) => (...values: unknown[]): void => {
  const [first, ...rest] = values;
  const fill = (mark: string) => (rest.length > 0 ? describe(rest.shift()) : mark);
  const start = typeof first === "string" ? first.replace(/%[sdifoO]/g, fill) : describe(first);
  log(values.length > 0 ? prefix + [start, ...rest.map(describe)].join(" ") : "");
};

export const console = { log: writer(""), info: writer(""), debug: writer(""), warn: writer("warning: "), error: writer("error: ") };
