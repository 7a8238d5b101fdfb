import { Failure, inbox, info, outbox, sendSignal, signals, sleep, workflow } from "reprise";

interface Source extends AsyncIterable<unknown> {
  receive(): Promise<unknown>;
  ready(): Promise<void>;
  pending(): number;
}

const other = signals("other");
const lose = (wait: Promise<unknown>) => Promise.race([wait, sleep(1)]);
const ignore = () => undefined;

/** Each leaves a wait behind. Some return what to do with it once the inputs are there. */
const races: Record<string, (source: Source) => Promise<unknown>> = {
  race: (source) => lose(source.receive()),
  any: (source) => Promise.any([source.receive(), sleep(1)]),
  then: (source) => lose(source.receive().then((value) => [value]).then(String)),
  catch: (source) => lose(source.receive().catch(ignore)),
  finally: (source) => lose(source.receive().finally(ignore)),
  resolve: (source) => lose(Promise.resolve(source.receive())),
  nested: (source) => lose(Promise.race([source.receive(), other.receive()])),
  all: (source) => lose(Promise.all([source.receive(), other.receive()])),
  allSettled: (source) => lose(Promise.allSettled([source.receive()])),
  iterator: (source) => lose(source[Symbol.asyncIterator]().next()),
  "all that fails": (source) => Promise.all([source.receive(), Promise.reject(new Failure("no"))]).catch(ignore),
  "after ready": (source) => lose(source.ready().then(() => source.receive())),
  async "from a handler"(source) {
    await sendSignal(info().workflowId, "other");
    await lose(other.receive().then(() => source.receive()));
  },
  async "with a catch beside it"(source) {
    const next = source.receive();
    next.catch(ignore);
    await lose(next);
  },
  async "with a reader beside it"(source) {
    const next = source.receive();
    void next.then(ignore);
    await lose(next);
  },
  async "awaited again"(source) {
    const next = source.receive().finally(ignore);
    await lose(next);
    return async () => await next;
  },
  async "raced again"(source) {
    const next = source.receive();
    await lose(next);
    return () => lose(next);
  },
};

/** Loses a race, sends itself 1, 2 and 3, and returns what the old wait then gives and what is left. */
workflow("race", async ([kind, name]: ["signals" | "inbox", string]) => {
  const source: Source = kind === "signals" ? signals("n") : inbox("n");
  const payload = (value: unknown) => (kind === "signals" ? value : (value as { payload: unknown }).payload);
  const again = await races[name]?.(source);
  for (const n of [1, 2, 3]) {
    if (kind === "signals") await sendSignal(info().workflowId, "n", n);
    else outbox("n").send(info().workflowId, n);
  }
  if (kind === "inbox") while (inbox("n").peek(3).at(-1)?.payload !== 3) await sleep(5);
  await sleep(1);
  const got = typeof again === "function" ? [`again ${String(payload(await (again as () => unknown)()))}`] : [];
  while (source.pending() > 0) got.push(String(payload(await source.receive())));
  return got.join();
});
