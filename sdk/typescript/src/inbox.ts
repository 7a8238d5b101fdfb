import { aCount, check, checkNoMore } from "./internal/check.js";
import { call } from "./internal/host.js";
import { decode } from "./internal/json.js";
import { Kind, loop, onEvent } from "./internal/loop.js";
import { requireLiveWorkflow, requireName, requirePlace } from "./internal/place.js";
import { nextEventMs, startTimer } from "./internal/timers.js";
import { notYet, waitForInput, type WaitOptions } from "./internal/waits.js";
import { toMessage, type Message, type WireMessage } from "./message.js";

/** The receiving end of a stream, oldest first. `for await` receives one message after the other. */
export interface Inbox<T> extends AsyncIterable<Message<T>> {
  /** Consumes the next. One that has lost a race consumes nothing, unless it is awaited again. */
  receive(options?: WaitOptions): Promise<Message<T>>;
  /** Waits until one is pending, and consumes none. */
  ready(options?: WaitOptions): Promise<void>;
  /** Consumes up to limit, and fewer once they pass 8 MiB. It does not wait. */
  tryReceive(limit: number): Message<T>[];
  /** Is tryReceive that consumes nothing. It works in a query too. */
  peek(limit: number): Message<T>[];
  /** Counts those that wait. It works in a query too. */
  pending(): number;
}

// What receive takes in one event. The rest of the host's limits is left for what is done with each message.
const receivesPerEvent = 1000;
const bytesPerEvent = 16 << 20;

let taken = { event: 0, receives: 0, bytes: 0, resting: false };

/** The streams where the last look found nothing, which are those whose next message the host announces. */
const empty = new Set<string>();

onEvent(Kind.message, ({ name }) => empty.delete(name));

function noteFound(stream: string, count: number): number {
  if (count > 0) empty.delete(stream);
  else empty.add(stream);
  return count;
}

function list<T>(command: "receive" | "peek", stream: string, limit: number): Message<T>[] {
  check("the limit", limit, aCount);
  const reply = call(command, { stream, limit: Math.min(limit, Number.MAX_SAFE_INTEGER) });
  if (taken.event !== loop.events) taken = { event: loop.events, receives: 0, bytes: 0, resting: false };
  taken.receives++;
  taken.bytes += reply.byteLength;
  const messages = (decode(reply) as WireMessage[] | null) ?? [];
  noteFound(stream, messages.length);
  return messages.map((wire) => toMessage(wire, wire.payload as T));
}

/** Reports whether this event has had its share, and if so asks for another. */
function restIfFull(): boolean {
  if (taken.event !== loop.events || (taken.receives < receivesPerEvent && taken.bytes < bytesPerEvent)) return false;
  if (!taken.resting) startTimer(nextEventMs, () => undefined);
  taken.resting = true;
  return true;
}

/** Refers to a stream. It may be kept anywhere. */
export function inbox<T = unknown>(stream: string, ...surplus: []): Inbox<T> {
  requireName("stream", stream);
  checkNoMore("inbox", surplus);
  const what = `a message on "${stream}"`;
  const pending = () => {
    requirePlace("pending", "in a workflow");
    return noteFound(stream, decode(call("count", { stream })) as number);
  };
  const receive = (options: WaitOptions = {}) =>
    waitForInput<Message<T>>("receive", what, options, () => (empty.has(stream) || restIfFull() ? notYet : (list<T>("receive", stream, 1)[0] ?? notYet)));
  return {
    receive,
    pending,
    ready: (options = {}) => waitForInput<undefined>("ready", what, options, () => (!empty.has(stream) && pending() > 0 ? undefined : notYet)),
    tryReceive(limit) {
      requireLiveWorkflow("tryReceive");
      return list("receive", stream, limit);
    },
    peek(limit) {
      requirePlace("peek", "in a workflow");
      return list("peek", stream, limit);
    },
    [Symbol.asyncIterator]: () => ({ next: () => receive().then((value) => ({ value })) }),
  };
}
