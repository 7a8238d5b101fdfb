// The signals that the workflow has not read, and the report of them to the host.
import type { WireError } from "./errors.js";
import { fromUtf8 } from "./glue.js";
import { log, tell } from "./host.js";
import { Kind, loop, onEvent } from "./loop.js";
import { firstWarnings, shorten } from "./warnings.js";

interface Unread {
  readonly name: string;
  readonly args: ArrayBuffer;
  readonly arrival: number;
}

/** Reads a signal's arguments, or says why they do not fit. */
type Listener<T> = (args: ArrayBuffer) => { input: T } | WireError;

/** Bounds what the host stores for a run that makes up signal names. */
const maxReported = 32;

/** None is empty. */
const queues = new Map<string, Unread[]>();
const listeners = new Map<string, Listener<unknown>>();
const skipped = new Map<string, { name: string; count: number; reason: string }>();
const backlog = { signals: 0, bytes: 0, listening: [] as string[] };
const nothing = JSON.stringify(backlog);
let reported = nothing;

onEvent(Kind.signal, ({ name, body }) => {
  const parsed = listeners.get(name)?.(body);
  // The host lets no signal be refused that is in history already.
  if (parsed && !("input" in parsed) && tell("refuse", parsed)) {
    loop.stopped = true;
    return;
  }
  const queue = queues.get(name) ?? [];
  queue.push({ name, args: body, arrival: loop.events });
  queues.set(name, queue);
  backlog.signals++;
  backlog.bytes += body.byteLength;
});

/** The latest listener of a name decides which signals are refused. */
export function listen(name: string, listener: Listener<unknown>): void {
  if (!listeners.has(name)) backlog.listening = [...backlog.listening, name].sort().slice(0, maxReported);
  listeners.set(name, listener);
}

export const unreadCount = (name: string): number => queues.get(name)?.length ?? 0;

/** Removes the oldest signal of a name that fits, and skips those before it. */
export function takeSignal<T>(name: string, listener: Listener<T>): { input: T } | undefined {
  const queue = queues.get(name) ?? [];
  for (let signal; (signal = queue.shift()); ) {
    if (queue.length === 0) queues.delete(name);
    backlog.signals--;
    backlog.bytes -= signal.args.byteLength;
    const parsed = listener(signal.args);
    if ("input" in parsed) return parsed;
    log(`skipped a signal, as ${parsed.message}`);
    const count = (skipped.get(name)?.count ?? 0) + 1;
    if (count > 1 || skipped.size < maxReported) skipped.set(name, { name, count, reason: shorten(parsed.message) });
  }
  return undefined;
}

function unreadByName(): Record<string, number> {
  const names = backlog.listening.filter((name) => queues.has(name));
  const limit = names.length + maxReported;
  for (const name of queues.keys()) {
    if (!backlog.listening.includes(name) && names.push(name) === limit) break;
  }
  return Object.fromEntries(names.map((name) => [name, unreadCount(name)]));
}

export function reportBacklog(): void {
  const warnings = firstWarnings(maxReported);
  if (reported === nothing && queues.size + listeners.size + warnings.length === 0) return;
  const report = {
    ...backlog,
    unread: queues.size > 0 ? unreadByName() : undefined,
    skipped: skipped.size > 0 ? [...skipped.values()] : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
  const current = JSON.stringify(report);
  if (current !== reported) tell("backlog", report);
  reported = current;
}

/** Returns the JSON of all that are unread, in order of arrival. Their arguments pass through as they came. */
export function unreadSignals(): string {
  const all = [...queues.values()].flat().sort((a, b) => a.arrival - b.arrival);
  return `[${all.map(({ name, args }) => `{"name":${JSON.stringify(name)},"arguments":${fromUtf8(args) || "[]"}}`).join()}]`;
}
