/** A message, as it was sent or received. The labels that its sender left out are undefined. */
export interface Message<T> {
  readonly id: string;
  readonly stream: string;
  /** The sender's workflow ID, or empty for a sender outside. */
  readonly from: string;
  readonly target: string;
  readonly key: string | undefined;
  readonly correlationId: string | undefined;
  readonly channel: string | undefined;
  readonly reference: string | undefined;
  readonly metadata: Record<string, unknown> | undefined;
  readonly sentAt: Date;
  readonly expiresAt: Date | undefined;
  readonly payload: T;
}

export interface WireMessage {
  id: string;
  stream: string;
  from?: string;
  target?: string;
  key?: string;
  correlation_id?: string;
  channel?: string;
  reference?: string;
  metadata?: Record<string, unknown>;
  sent_at_us: number;
  expires_at_us?: number | bigint;
  payload?: unknown;
}

export const toMessage = <T>(wire: WireMessage, payload: T): Message<T> => ({
  id: wire.id,
  stream: wire.stream,
  from: wire.from ?? "",
  target: wire.target ?? "",
  key: wire.key,
  correlationId: wire.correlation_id,
  channel: wire.channel,
  reference: wire.reference,
  metadata: wire.metadata,
  sentAt: new Date(wire.sent_at_us / 1000),
  expiresAt: wire.expires_at_us ? new Date(Number(wire.expires_at_us) / 1000) : undefined,
  payload,
});
