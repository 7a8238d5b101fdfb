// Queries and updates.
import { Failure } from "./failure.js";
import { aFunction, check, checkOptions, type Rules } from "./internal/check.js";
import { toWire, type WireError } from "./internal/errors.js";
import { call, tell } from "./internal/host.js";
import { encode } from "./internal/json.js";
import { Kind, loop, onEvent, type HostEvent } from "./internal/loop.js";
import { requireName, requirePlace } from "./internal/place.js";
import { inputRules, parseInput, unknownName, type InputOptions } from "./internal/registry.js";
import { beginUpdate } from "./internal/run.js";
import { describeWaits } from "./internal/waits.js";

export interface UpdateOptions<In> extends InputOptions<In> {
  /** Runs first, on a copy as a query does. Whatever it throws rejects the update, as does returning false. That leaves no trace. */
  validate?: (input: In) => unknown;
}

const updateRules: Rules<UpdateOptions<unknown>> = { ...inputRules, validate: aFunction };

type Handler = UpdateOptions<unknown> & { fn: (input: unknown) => unknown };

const handlers = { query: new Map<string, Handler>(), update: new Map<string, Handler>() };

/**
 * Has fn answer the queries of a name, from now on and after the run has ended. It runs on a copy of the
 * workflow, where a call that would write or wait throws a Failure of the type "read_only".
 */
export function onQuery<In = void>(name: string, fn: (input: In) => unknown, options: InputOptions<In> = {}): void {
  requirePlace("onQuery", "in a workflow");
  requireName("query", name);
  check("the second argument of onQuery", fn, aFunction);
  checkOptions("onQuery", options, inputRules);
  handlers.query.set(name, { ...options, fn } as Handler);
}

/**
 * Has fn handle the updates of a name. It may do all that the workflow can, so several may be under way
 * at once. A Failure fails only the update, and any other error blocks the run.
 */
export function onUpdate<In = void>(name: string, fn: (input: In) => unknown, options: UpdateOptions<In> = {}): void {
  requirePlace("onUpdate", "in a workflow");
  requireName("update", name);
  check("the second argument of onUpdate", fn, aFunction);
  checkOptions("onUpdate", options, updateRules);
  handlers.update.set(name, { ...options, fn } as Handler);
}

function find(kind: keyof typeof handlers, { name, body }: HostEvent): { handler: Handler; input: unknown } | WireError {
  const handler = handlers[kind].get(name);
  if (!handler) return unknownName(kind, name, handlers[kind]);
  const parsed = parseInput(`the ${kind} "${name}"`, body, handler);
  return "input" in parsed ? { handler, input: parsed.input } : parsed;
}

async function answer(work: () => unknown, finish = (result: unknown) => result): Promise<void> {
  try {
    const result = work();
    // Without a needless await, no other code runs between the handler and its answer.
    call("answer", undefined, encode(finish(result instanceof Promise ? await result : result)));
  } catch (error) {
    tell("answer", { error: toWire(error) });
  }
  loop.stopped = true;
}

function refuse(why: WireError): void {
  tell("refuse", why);
  loop.stopped = true;
}

/** Ends a read-only event whose handler has not. */
export function answerIfSilent(): void {
  if (loop.stopped) return;
  tell("answer", { error: { type: "read_only", message: "the handler is waiting, which a query or a validator may not do" } });
  loop.stopped = true;
}

function requireNotFalse(verdict: unknown): void {
  if (verdict === false) throw new Error("the update's validator returned false");
}

onEvent(Kind.stack, () => void answer(describeWaits));

onEvent(Kind.query, (event) => {
  const found = find("query", event);
  if ("handler" in found) void answer(() => found.handler.fn(found.input));
  else refuse(found);
});

onEvent(Kind.validate, (event) => {
  const found = find("update", event);
  if ("handler" in found) void answer(() => found.handler.validate?.(found.input), requireNotFalse);
  else refuse(found);
});

onEvent(Kind.update, (event) => {
  beginUpdate(event.step, () => {
    const found = find("update", event);
    if ("handler" in found) return found.handler.fn(found.input);
    // Other code validated it, before a redrive or an upgrade.
    throw new Failure(found.message, { type: found.type ?? "", nonRetryable: true });
  });
});
