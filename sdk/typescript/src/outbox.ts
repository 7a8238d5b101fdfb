import { call } from "./internal/host.js";
import { decode, encode } from "./internal/json.js";
import { requireLiveWorkflow } from "./internal/place.js";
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

/** The sending end of a stream. Neither method waits. */
export interface Outbox<T> {
  /** Sends to a workflow ID, which need not have started yet. */
  send(target: string, payload: T, options?: SendOptions): Message<T>;
  /** Adds to the output stream, for clients that follow it. */
  publish(payload: T): Message<T>;
}

/** Refers to a stream. It may be kept anywhere. */
export function outbox<T = unknown>(stream: string): Outbox<T> {
  return {
    send(target, payload, { key, correlationId, channel, reference, metadata, expiresAt } = {}) {
      requireLiveWorkflow("send");
      const head = {
        stream, target, key, channel, reference, metadata,
        correlation_id: correlationId,
        expires_at_us: expiresAt && BigInt(expiresAt.getTime()) * 1000n,
      };
      const body = reference && payload === undefined ? undefined : encode(payload);
      return toMessage(decode(call("send", head, body)) as WireMessage, payload);
    },
    publish(payload) {
      requireLiveWorkflow("publish");
      return toMessage(decode(call("publish", { stream }, encode(payload))) as WireMessage, payload);
    },
  };
}
