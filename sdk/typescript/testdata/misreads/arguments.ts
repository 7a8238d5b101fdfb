import {
  activity, condition, continueAsNew, Failure, inbox, onQuery, onUpdate, outbox, remoteActivity, remoteWorkflow, sendSignal,
  setAttributes, signals, sleep, workflow, type ActivityOptions, type ChildOptions,
} from "reprise";
import { cases, untyped } from "./cases.js";

const step = activity("step", () => "ran");
const run = (options: unknown) => () => step.run(undefined, options as ActivityOptions);
const child = (options: unknown) => () => remoteWorkflow("accept").run(null, options as ChildOptions);
const send = (options: unknown) => () => outbox("s").send("nobody", 1, untyped(options));
const soon = (wait: Promise<unknown>) => Promise.race([wait, sleep(1)]);

function whileLoading(fn: () => unknown): () => unknown {
  try {
    fn();
    return () => "it worked";
  } catch (error) {
    return () => String(error);
  }
}

cases("argument", {
  "AbortSignal.timeout": () => AbortSignal.timeout(untyped("1h")).aborted,
  "AbortSignal.any": () => AbortSignal.any([untyped(new AbortController())]).aborted,
  setTimeout: () => setTimeout(() => undefined, untyped("1h")),
  setInterval: () => setInterval(() => undefined, NaN),
  "numeric text": () => new Promise((resolve) => setTimeout(resolve, untyped("1"), "fired")),
  "async condition": () => condition(untyped(() => Promise.resolve(false))),
  "condition with a time": () => condition(() => true, untyped(5000)),
  sleep: () => sleep(1, untyped({ shield: true })),
  "negative time-out": run({ totalTimeoutMs: -5 }),
  "zero time-out": run({ attemptTimeoutMs: 0 }),
  "text time-out": run({ heartbeatTimeoutMs: "1m" }),
  "no limits": run({ attemptTimeoutMs: Infinity, totalTimeoutMs: Infinity, longestBackoffMs: Infinity, maxAttempts: Infinity, queue: undefined }),
  "no attempts": run({ maxAttempts: 0 }),
  "misspelt option": run({ retries: 3 }),
  "type that never matches": run({ nonRetryableTypes: ["TypeError"] }),
  "class as a type": run({ nonRetryableTypes: [Failure] }),
  "controller as a signal": run({ signal: new AbortController() }),
  "second input": run("more"),
  "blank child ID": child({ workflowId: "" }),
  "child time-out": child({ runTimeoutMs: NaN }),
  "child policy": child({ onParentClose: "cancel" }),
  async "child result"() {
    return (await remoteWorkflow("accept").start(null)).result(untyped({ timeoutMs: 1 }));
  },
  receive: () => soon(signals("s").receive(untyped({ timeout: 1 }))),
  ready: () => soon(inbox("s").ready(untyped(1))),
  signals: () => signals("s", untyped({ schema: 1 })).pending(),
  sendSignal: () => sendSignal("nobody", "s", 1, untyped(2)),
  inbox: () => (inbox as (...all: unknown[]) => unknown)("s", { parse: String }) && "made",
  limit: () => inbox("s").peek(untyped("1")),
  "send option": send({ idempotencyKey: "k" }),
  expiresAt: send({ expiresAt: new Date(0) }),
  publish: () => (outbox("s") as { publish(...all: unknown[]): unknown }).publish(1, { key: "k" }),
  remoteActivity: () => (remoteActivity as (...all: unknown[]) => unknown)("a", { queue: "q" }) && "made",
  setAttributes() {
    setAttributes({ Stage: untyped(undefined) });
  },
  onQuery() {
    onQuery("q", untyped("answer"));
  },
  onUpdate() {
    onUpdate("u", () => 1, untyped({ validator: () => false }));
  },
  Failure: () => new Failure("no", untyped({ retryable: false })).message,
  activity: whileLoading(() => (activity as (...all: unknown[]) => unknown)("a", () => 1, { maxAttempts: 1 })),
  workflow: whileLoading(() => workflow("w", () => 1, untyped({ runTimeoutMs: 1 }))),
  "timer while loading": whileLoading(() => AbortSignal.timeout(1e15)),
  "ID while loading": whileLoading(() => crypto.randomUUID()),
});

workflow("continue", async (how: string) => {
  if (how === "awaited") await Promise.resolve(continueAsNew("done"));
  if (how === "in a loop") for (let i = 0; i < 2; i++) continueAsNew("done");
  if (how !== "after cleaning up") return how;
  try {
    return continueAsNew("done");
  } finally {
    await sleep(1);
  }
});

workflow("async parse", async () => {
  onQuery("q", () => "ran", { parse: (input) => Promise.resolve(input) });
  onUpdate("u", () => "ran", { validate: (n: number) => n > 0 });
  await signals("end").receive();
});
