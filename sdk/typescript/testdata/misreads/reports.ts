// Each of these gets into a state that `describe` must show, and then waits for the signal "end".
import { continueAsNew, Failure, onQuery, signals, sleep, workflow } from "reprise";

const fail = (message: string) => Promise.reject(new Failure(message));

const states: Record<string, () => Promise<void>> = {
  async "dead loop"() {
    void fail("the loop died");
    await sleep(1);
  },
  async "handled late"() {
    const early = fail("only early");
    await sleep(1);
    await early.catch(() => undefined);
  },
  async "hidden race"() {
    const next = async () => await signals("n").receive();
    for (let i = 0; i < 3; i++) await Promise.race([next(), sleep(1)]);
  },
  async "open race"() {
    for (let i = 0; i < 3; i++) await Promise.race([signals("n").receive(), sleep(1)]);
  },
  async pool() {
    for (let i = 0; i < 3; i++) void signals("n").receive();
    await sleep(1);
  },
  async "not returned"() {
    continueAsNew("pool");
    await sleep(1);
  },
};

workflow("report", async (name: string) => {
  let reached = false;
  onQuery("reached", () => reached);
  await states[name]?.();
  reached = true;
  await signals("end").receive();
});

workflow("last words", () => void fail("at the very end"));

workflow("unhandled bug", async () => {
  void Promise.reject(new Error("bad row"));
  await sleep(3_600_000);
});

/** Throws as valibot does, with the field in `issues` and not in the message. */
function parse(input: unknown): number {
  const { count } = input as { count: unknown };
  if (typeof count === "number") return count;
  throw Object.assign(new Error("expected a number"), { issues: [{ path: [{ key: "count" }] }] });
}

workflow("listener", async () => {
  await signals("listen").receive();
  const counts = signals("count", { parse });
  const first = await counts.receive();
  await signals("end").receive();
  return [first, await counts.receive()];
});
