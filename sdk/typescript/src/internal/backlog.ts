// The signals that the workflow has not read.
import { fromUtf8 } from "./glue.js";
import { tell } from "./host.js";
import { Kind, loop, onEvent } from "./loop.js";

interface Unread {
  readonly name: string;
  readonly args: ArrayBuffer;
  readonly arrival: number;
}

/** Bounds what the host stores for a run that makes up signal names. */
const maxListening = 32;

const queues = new Map<string, Unread[]>();
const backlog = { signals: 0, bytes: 0, listening: [] as string[] };
let reported = JSON.stringify(backlog);

onEvent(Kind.signal, ({ name, body }) => {
  const queue = queues.get(name) ?? [];
  queue.push({ name, args: body, arrival: loop.events });
  queues.set(name, queue);
  backlog.signals++;
  backlog.bytes += body.byteLength;
});

export function listen(name: string): void {
  if (!backlog.listening.includes(name)) backlog.listening = [...backlog.listening, name].sort().slice(0, maxListening);
}

export const unreadCount = (name: string): number => queues.get(name)?.length ?? 0;

/** Removes the oldest signal of a name, and returns its arguments. */
export function takeSignal(name: string): ArrayBuffer | undefined {
  const args = queues.get(name)?.shift()?.args;
  if (args) {
    backlog.signals--;
    backlog.bytes -= args.byteLength;
  }
  return args;
}

export function reportBacklog(): void {
  const current = JSON.stringify(backlog);
  if (current !== reported) tell("backlog", backlog);
  reported = current;
}

/** Returns the JSON of all that are unread, in order of arrival. Their arguments pass through as they came. */
export function unreadSignals(): string {
  const all = [...queues.values()].flat().sort((a, b) => a.arrival - b.arrival);
  return `[${all.map(({ name, args }) => `{"name":${JSON.stringify(name)},"arguments":${fromUtf8(args) || "[]"}}`).join()}]`;
}
