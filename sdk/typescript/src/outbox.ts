import { aName, anObject, aString, check, checkNoMore, checkOptions, type Rules } from "./internal/check.js";
import { call } from "./internal/host.js";
import { decode, encode } from "./internal/json.js";
import { requireLiveWorkflow, requireName } from "./internal/place.js";
import { toMessage, type Message, type WireMessage } from "./message.js";

export interface SendOptions {
  /** A later send with the same key, target and stream gives the first message, or fails with the type "conflict". */
  key?: string;
  /** A label, to match a reply with its request. */
  correlationId?: string;
  /** A label, such as "email". */
  channel?: string;
  /** Names content that is kept elsewhere. The payload may then be undefined. */
  reference?: string;
  metadata?: Record<string, unknown>;
  /** From then on the message is not received, peeked or counted. */
  expiresAt?: Date;
}

const rules: Rules<SendOptions> = {
  key: aName,
  correlationId: aString,
  channel: aString,
  reference: aString,
  metadata: anObject,
  expiresAt: ["a valid Date after 1970", (value) => value instanceof Date && value.getTime() > 0],
};

/** The sending end of a stream. Neither method waits. */
export interface Outbox<T> {
  /** Sends to a workflow ID, which need not have started yet. */
  send(target: string, payload: T, options?: SendOptions): Message<T>;
  /** Adds to the output stream, for clients that follow it. */
  publish(payload: T): Message<T>;
}

/** Refers to a stream. It may be kept anywhere. */
export function outbox<T = unknown>(stream: string, ...surplus: []): Outbox<T> {
  requireName("stream", stream);
  checkNoMore("outbox", surplus);
  return {
    send(target, payload, options = {}) {
      requireLiveWorkflow("send");
      check("the target of send", target, aName);
      checkOptions("send", options, rules);
      const { key, correlationId, channel, reference, metadata, expiresAt } = options;
      const head = {
        stream, target, key, channel, reference, metadata,
        correlation_id: correlationId,
        expires_at_us: expiresAt && BigInt(expiresAt.getTime()) * 1000n,
      };
      const body = reference && payload === undefined ? undefined : encode(payload);
      return toMessage(decode(call("send", head, body)) as WireMessage, payload);
    },
    publish(payload, ...more: []) {
      requireLiveWorkflow("publish");
      checkNoMore("publish", more);
      return toMessage(decode(call("publish", { stream }, encode(payload))) as WireMessage, payload);
    },
  };
}
