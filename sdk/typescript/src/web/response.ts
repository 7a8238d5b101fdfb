import { parse } from "../internal/json.js";
import type { Exchange } from "./exchange.js";
import type { Headers } from "./headers.js";
import { concatenate, TextDecoder } from "./text.js";

type Chunk = { done: false; value: Uint8Array } | { done: true; value: undefined };

/** The part of ReadableStream that reads a body as it arrives. */
interface Body extends AsyncIterable<Uint8Array> {
  getReader(): { read(): Promise<Chunk>; cancel(): Promise<void>; releaseLock(): void };
  cancel(): Promise<void>;
}

export interface Response {
  readonly url: string;
  readonly redirected: boolean;
  readonly status: number;
  readonly ok: boolean;
  readonly headers: Headers;
  readonly body: Body;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
  text(): Promise<string>;
  /** Decodes as a payload is decoded, so an integer past 2^53 is a bigint. */
  json(): Promise<unknown>;
}

function bodyOf(exchange: Exchange): Body {
  const read = async (): Promise<Chunk> => {
    const value = await exchange.read();
    return value ? { done: false, value } : { done: true, value };
  };
  const cancel = () => {
    exchange.close();
    return Promise.resolve();
  };
  return {
    cancel,
    getReader: () => ({ read, cancel, releaseLock: () => undefined }),
    async *[Symbol.asyncIterator]() {
      try {
        for (let chunk; (chunk = await exchange.read()); ) yield chunk;
      } finally {
        exchange.close();
      }
    },
  };
}

export function newResponse(exchange: Exchange, head: Pick<Response, "url" | "redirected" | "status" | "headers">): Response {
  const body = bodyOf(exchange);
  let used = false;
  const bytes = async () => {
    if (used || exchange.touched) throw new TypeError("the response's body has been read already");
    used = true;
    const chunks = [];
    for (let chunk; (chunk = await exchange.read()); ) chunks.push(chunk);
    return (chunks.length === 1 && chunks[0]) || concatenate(chunks);
  };
  const text = async () => new TextDecoder().decode(await bytes());
  const response = {
    [Symbol.toStringTag]: "Response",
    ...head,
    ok: head.status >= 200 && head.status < 300,
    body,
    bytes,
    text,
    arrayBuffer: async () => (await bytes()).buffer,
    json: async () => parse(await text()),
  };
  return response;
}
