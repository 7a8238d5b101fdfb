import { Failure } from "../failure.js";
import { aName, anything, check, checkOptions, oneOf, type Rule } from "../internal/check.js";
import { requirePlace } from "../internal/place.js";
import { throwIfCancelled } from "../internal/waits.js";
import { AbortSignal } from "./abort.js";
import { Exchange } from "./exchange.js";
import { flatten, Headers, unflatten, type HeadersInit } from "./headers.js";
import { newResponse, type Response } from "./response.js";
import { TextEncoder, viewOf, type Bytes } from "./text.js";
import { resolveUrl, type Address } from "./url.js";

export interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: string | Bytes | null;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
}

interface Request {
  address: Address;
  method: string;
  headers: Headers;
  body: ArrayBuffer | undefined;
}

const maxRedirects = 20;
const redirectStatuses = [301, 302, 303, 307, 308];

const rules: Record<string, Rule> = {
  method: aName,
  headers: ["an object or a list of pairs", (value) => typeof value === "object" && value !== null],
  body: anything,
  redirect: oneOf("follow", "manual", "error"),
  signal: ["an AbortSignal", (value) => value === null || value instanceof AbortSignal],
  // Packages pass these, which mean nothing outside a browser.
  ...Object.fromEntries(["cache", "credentials", "duplex", "keepalive", "mode", "priority", "referrerPolicy", "window"].map((name) => [name, anything])),
};

function redirect(request: Request, status: number, location: string): Request {
  const next = { ...request, address: resolveUrl(location, request.address) };
  if (next.address.origin !== request.address.origin) {
    for (const name of ["authorization", "proxy-authorization", "cookie", "host"]) next.headers.delete(name);
  }
  if (status === 303 ? request.method === "HEAD" : status > 303 || request.method !== "POST") return next;
  for (const name of ["content-type", "content-length", "content-encoding"]) next.headers.delete(name);
  return { ...next, method: "GET", body: undefined };
}

/** An activity often calls one URL, which is slow to read. */
let last: { url: string; address: Address } | undefined;

function newRequest(url: string, init: RequestInit): Request {
  check("the URL of fetch", url, aName);
  checkOptions("fetch", init, rules);
  const { method = "GET", headers } = init;
  const body: unknown = init.body;
  if (last?.url !== url) last = { url, address: resolveUrl(url) };
  const request: Request = { address: last.address, method: method.toUpperCase(), headers: new Headers(headers), body: undefined };
  // A range of a compressed body could not be decoded.
  if (!request.headers.has("accept-encoding")) request.headers.set("accept-encoding", request.headers.has("range") ? "identity" : "gzip, deflate");
  if (typeof body === "string") {
    if (!request.headers.has("content-type")) request.headers.set("content-type", "text/plain;charset=UTF-8");
    request.body = new TextEncoder().encode(body).buffer;
  } else if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
    request.body = viewOf(body).slice().buffer;
  } else if (body !== undefined && body !== null) {
    throw new TypeError("the body of a request must be a string or bytes");
  }
  if (request.body && ["GET", "HEAD"].includes(request.method)) throw new TypeError(`a ${request.method} request cannot have a body`);
  return request;
}

/** Works in an activity, for the hosts that `--allow-http` names. It rejects with a Failure. */
export async function fetch(url: string, init: RequestInit = {}): Promise<Response> {
  requirePlace("fetch", "in an activity");
  let request = newRequest(url, init);
  const options = { signal: init.signal ?? undefined };
  for (let redirects = 0; ; redirects++) {
    throwIfCancelled(options);
    const target = request.address.origin + request.address.path + request.address.query;
    const exchange = new Exchange(request.method, target, flatten(request.headers), request.body, options);
    const { status, header } = await exchange.head();
    const headers = unflatten(header);
    const location = redirectStatuses.includes(status) ? headers.get("location") : null;
    if (location === null || init.redirect === "manual") {
      return newResponse(exchange, { url: target, redirected: redirects > 0, status, headers });
    }
    exchange.close();
    if (init.redirect === "error" || redirects === maxRedirects) {
      throw new Failure(`${target} redirects to ${location}, after ${redirects} other redirects`, { type: "http" });
    }
    request = redirect(request, status, location);
  }
}
