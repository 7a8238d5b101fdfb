// The globals that a module has beside those of the language. Date needs nothing: its clock is the host's.
import * as abort from "./abort.js";
import { console as durableConsole } from "./console.js";
import * as http from "./fetch.js";
import * as headers from "./headers.js";
import { refuseLocales } from "./locale.js";
import * as chance from "./random.js";
import type * as response from "./response.js";
import * as text from "./text.js";
import * as timeouts from "./timeouts.js";

declare global {
  type AbortController = abort.AbortController;
  type AbortSignal = abort.AbortSignal;
  type Headers = headers.Headers;
  type RequestInit = http.RequestInit;
  type Response = response.Response;
  type TextDecoder = text.TextDecoder;
  type TextEncoder = text.TextEncoder;

  const AbortController: typeof abort.AbortController;
  const AbortSignal: typeof abort.AbortSignal;
  const Headers: typeof headers.Headers;
  const TextDecoder: typeof text.TextDecoder;
  const TextEncoder: typeof text.TextEncoder;
  const clearInterval: typeof timeouts.clearTimeout;
  const clearTimeout: typeof timeouts.clearTimeout;
  const console: typeof durableConsole;
  const crypto: typeof chance.crypto;
  const fetch: typeof http.fetch;
  const setInterval: typeof timeouts.setInterval;
  const setTimeout: typeof timeouts.setTimeout;

  // QuickJS has these itself.
  function atob(text: string): string;
  function btoa(text: string): string;
  function queueMicrotask(fn: () => void): void;
}

export function installGlobals(): void {
  Math.random = chance.random;
  refuseLocales();
  Object.assign(globalThis, {
    AbortController: abort.AbortController,
    AbortSignal: abort.AbortSignal,
    Headers: headers.Headers,
    TextDecoder: text.TextDecoder,
    TextEncoder: text.TextEncoder,
    clearInterval: timeouts.clearTimeout,
    clearTimeout: timeouts.clearTimeout,
    console: durableConsole,
    crypto: chance.crypto,
    fetch: http.fetch,
    self: globalThis,
    setInterval: timeouts.setInterval,
    setTimeout: timeouts.setTimeout,
  });
}
