import { Failure } from "../failure.js";
import { decode } from "../internal/json.js";
import { requirePlace } from "../internal/place.js";
import { throwIfCancelled } from "../internal/waits.js";
import type { AbortSignal } from "./abort.js";
import { Exchange } from "./exchange.js";
import { Headers, type HeadersInit } from "./headers.js";
import { newResponse, type Response } from "./response.js";
import { TextEncoder, viewOf, type Bytes } from "./text.js";

export interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: string | Bytes | null;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
}

interface Request {
  url: string;
  method: string;
  headers: Headers;
  body: ArrayBuffer | undefined;
}

const maxRedirects = 20;
const redirectStatuses = [301, 302, 303, 307, 308];

const originOf = (url: string) => /^[^/]*\/\/[^/?#]*/.exec(url)?.[0] ?? "";

function resolveLocation(location: string, base: string): string {
  if (/^[a-z][a-z\d+.-]*:/i.test(location)) return location;
  if (location.startsWith("//")) return base.slice(0, base.indexOf("//")) + location;
  const origin = originOf(base);
  const basePath = base.slice(origin.length).replace(/[?#].*/, "") || "/";
  const [, path = "", query = ""] = /^([^?#]*)(.*)/.exec(location) ?? [];
  if (path === "") return origin + basePath + query;
  const segments: string[] = [];
  for (const segment of (path.startsWith("/") ? path : basePath.replace(/[^/]*$/, "") + path).split("/").slice(1)) {
    if (segment === "..") segments.pop();
    else if (segment !== ".") segments.push(segment);
  }
  return `${origin}/${segments.join("/")}${query}`;
}

function redirect(request: Request, status: number, location: string): Request {
  const next = { ...request, url: resolveLocation(location, request.url) };
  if (originOf(next.url) !== originOf(request.url)) {
    for (const name of ["authorization", "proxy-authorization", "cookie", "host"]) next.headers.delete(name);
  }
  if (status === 303 ? request.method === "HEAD" : status > 303 || request.method !== "POST") return next;
  for (const name of ["content-type", "content-length", "content-encoding"]) next.headers.delete(name);
  return { ...next, method: "GET", body: undefined };
}

function newRequest(url: string, init: RequestInit): Request {
  const { method = "GET", headers } = init;
  const body: unknown = init.body;
  const request: Request = { url, method: method.toUpperCase(), headers: new Headers(headers), body: undefined };
  if (typeof body === "string") {
    if (!request.headers.has("content-type")) request.headers.set("content-type", "text/plain;charset=UTF-8");
    request.body = new TextEncoder().encode(body).buffer;
  } else if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
    request.body = viewOf(body).slice().buffer;
  } else if (body !== undefined && body !== null) {
    throw new TypeError("the body of a request must be a string or bytes");
  }
  return request;
}

/** Works in an activity, for the hosts that `--allow-http` names. It rejects with a Failure. */
export async function fetch(url: string, init: RequestInit = {}): Promise<Response> {
  requirePlace("fetch", "in an activity");
  const options = { signal: init.signal ?? undefined };
  let request = newRequest(url, init);
  for (let redirects = 0; ; redirects++) {
    throwIfCancelled(options);
    const header = Object.fromEntries(Array.from(request.headers, ([name, value]) => [name, [value]]));
    const exchange = new Exchange({ method: request.method, url: request.url, header }, request.body, options);
    const { status, header: received = {} } = decode(await exchange.head()) as { status: number; header?: Record<string, string[]> };
    const headers = new Headers(Object.entries(received).flatMap(([name, values]) => values.map((value) => [name, value] as const)));
    const location = headers.get("location");
    if (location === null || !redirectStatuses.includes(status) || init.redirect === "manual") {
      return newResponse(exchange, { url: request.url, redirected: redirects > 0, status, headers });
    }
    exchange.close();
    if (init.redirect === "error" || redirects === maxRedirects) {
      throw new Failure(`${request.url} redirects to ${location}, after ${redirects} other redirects`, { type: "http" });
    }
    request = redirect(request, status, location);
  }
}
