import { activity, Failure, remoteActivity, sleep } from "reprise";

export const echo = activity("echo", (value: unknown) => value);

export const flaky = activity("flaky", (needed: number, { number }) => {
  if (number < needed) throw new Failure(`attempt ${number}`, { type: "flaky" });
  return number;
});

export const reach = activity("reach", async (url: string, attempt) => {
  attempt.heartbeat();
  attempt.emit("out", "chunk");
  const response = await fetch(url, { method: "POST", body: "ping", headers: { "X-Key": attempt.key } });
  return { status: response.status, body: await response.text(), env: attempt.env.GREETING, secret: attempt.secret("key") };
});

export const stall = activity("stall", async (_: null, attempt) => {
  attempt.emit("out", "stalling");
  await sleep(3_600_000);
});

export const outside = (value: unknown) => remoteActivity("outside").run(value, { queue: "conformance", maxAttempts: 1 });
