// What neither the docs' examples nor the conformance suite reach.
import { activity, condition, continueAsNew, Failure, inbox, info, onUpdate, outbox, signals, sleep, workflow } from "reprise";

const recurse = (depth: number): number => recurse(depth + 1) + 1;
const buggy = activity("buggy", (value: null) => (value as unknown as string).length);
const slow = activity("slow", () => sleep(3_600_000));

function typeOfError(error: unknown): string {
  if (error instanceof Failure) return error.type;
  throw error;
}

const edges: Record<string, (input: unknown) => unknown> = {
  recursion: () => recurse(0),
  memory() {
    for (const hoard = []; ; ) hoard.push(new ArrayBuffer(300 << 20));
  },
  "plain error"() {
    throw new Error("not a Failure");
  },
  async "unhandled bug"() {
    void Promise.resolve().then(() => JSON.parse("{") as unknown);
    await sleep(3_600_000);
  },
  async "bug in a timer"() {
    setTimeout(() => "".repeat(-1));
    await sleep(3_600_000);
  },
  "fetch in a workflow": () => fetch("http://127.0.0.1"),
  rounded: () => ({ id: 2 ** 53 + 1 }),
  "wrapped failure"() {
    throw new Error("outer", { cause: new Failure("inner", { type: "declined" }) });
  },
  types: (values) => (values as unknown[]).map((value) => [(value as object).constructor.name, value]),
  "bug in an activity": () => buggy.run(null, { maxAttempts: 1 }).catch(typeOfError),
  deadline: () => slow.run(undefined, { signal: AbortSignal.timeout(1) }).catch(typeOfError),
  async "failure that is awaited late"() {
    const early = buggy.run(null, { maxAttempts: 1 });
    await Promise.allSettled([buggy.run(null, { maxAttempts: 2, firstBackoffMs: 1 })]);
    return early.catch(typeOfError);
  },
  async timers() {
    const order: string[] = [];
    const note = (text: string) => order.push(text);
    clearTimeout(setTimeout(note, 1, "cleared"));
    setTimeout(note, 2, "first");
    setTimeout(note, 2, "second");
    setTimeout(note, 0, "at once");
    const interval = setInterval(() => {
      if (note("tick") === 5) clearInterval(interval);
    }, 3);
    await condition(() => order.length === 5);
    await sleep(5);
    return order;
  },
  async "async recursion"() {
    const descend = async (): Promise<unknown> => [await descend()];
    await descend();
  },
  async "events that a backlog takes"(count) {
    for (let i = 1; i <= Number(count); i++) outbox("self").send(info().workflowId, i);
    while (inbox("self").pending() < Number(count)) await sleep(20);
    const events = new Set<number>();
    for await (const { payload } of inbox("self")) {
      events.add(info().historyEvents);
      if (payload === count) break;
    }
    return events.size;
  },
  text() {
    const decoder = new TextDecoder();
    const pieces = Array.from(new TextEncoder().encode("é😀"), (byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
    return [pieces.join(""), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID())];
  },
};

workflow("edge", ([name, input]: [string, unknown]) => edges[name]?.(input));

workflow("handover", async (state: { first: boolean; log: string[] }) => {
  if (!state.first) return [...state.log, await signals("left").receive()];
  onUpdate("hold", async () => state.log.push(await signals<string>("release").receive()));
  await signals("continue").receive();
  state.first = false;
  return continueAsNew(state);
});
