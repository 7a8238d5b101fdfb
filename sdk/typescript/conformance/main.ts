// The module that `reprise guest check` drives. docs/abi.md says what each part has to do.
import {
  continueAsNew, Failure, info, onQuery, onUpdate, patched, remoteWorkflow, sendSignal, setAttributes, sideEffect, signals,
  sleep, workflow, type AttributeValue,
} from "reprise";
import { echo, flaky, outside, reach, stall } from "./activities.js";
import "./mailroom.js";

const go = signals<string>("go");

function report(error: unknown): string {
  if (error instanceof Failure) return `${error.type}: ${error.message}`;
  throw error;
}

workflow("echo", (value: unknown) => echo.run(value));

workflow("typed", (count: number) => count, {
  parse(input) {
    const { count } = input as { count: unknown };
    if (typeof count !== "number") throw new TypeError("count must be a number");
    return count;
  },
});

workflow("retry", (needed: number) => flaky.run(needed, { maxAttempts: 3, firstBackoffMs: 1, longestBackoffMs: 1 }).catch(report));

workflow("parallel", async (count: number) => {
  const results = await Promise.all(Array.from({ length: count }, (_, i) => echo.run(i)));
  return (results as number[]).reduce((sum, n) => sum + n, 0);
});

workflow("remote", outside);

workflow("reach", (url: string) => reach.run(url));

workflow("sleep", async (ms: number) => {
  const start = Date.now();
  await sleep(ms);
  return Date.now() - start;
});

workflow("race", (ms: number) => Promise.race([go.receive(), new Promise((resolve) => setTimeout(resolve, ms, "timeout"))]));

workflow("random", async () => {
  const draw = () => Math.floor(Math.random() * 2 ** 31);
  const first = draw();
  onQuery("drawn", () => {
    draw();
    return first;
  });
  console.log("drew");
  await go.receive();
  return [await echo.run(first), draw()];
});

workflow("sequence", async (n: number) => [await echo.run(n), await go.receive(), await echo.run(n + 1)]);

workflow("counter", async () => {
  let total = 0;
  onQuery("total", () => total);
  onUpdate("set", async (next: number) => {
    const old = total;
    total = (await echo.run(next)) as number;
    return old;
  }, {
    validate(next) {
      if (next < 0) throw new Error("negative");
    },
  });
  const add = async () => {
    for await (const n of signals<number>("add")) total += n;
  };
  await Promise.race([add(), go.receive()]);
  return total;
});

workflow("parent", async ({ type, input }: { type: string; input: unknown }) => {
  await go.receive();
  return remoteWorkflow(type).run(input, { workflowId: `${info().workflowId}/child` }).catch(report);
});

workflow("notify", (target: string) => sendSignal(target, "go", "hello").then(() => "sent", report));

workflow("cancel", async () => {
  try {
    await stall.run(null);
  } finally {
    await echo.run("cleaned", { shielded: true });
  }
});

workflow("patched", () => [patched("fix"), sideEffect(() => "effect")]);

type Attributes = Record<string, AttributeValue | null>;

workflow("tagged", async ([first, second]: [Attributes, Attributes]) => {
  setAttributes(first);
  await go.receive();
  setAttributes(second);
});

workflow("countdown", async (n: number) => {
  if (n === 0) return [await signals("carried").receive(), await signals("carried").receive()];
  await go.receive();
  return continueAsNew(n - 1);
});

workflow("crash", async () => {
  await go.receive();
  throw new TypeError("on purpose");
});
