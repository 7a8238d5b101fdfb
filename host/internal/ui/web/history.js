// Reads a history by sequence number. It may have a million events, so nothing here reads it all.
import { get, Refusal } from "./api.js";

const [restMS, retryMS] = [300, 3000];

/**
 * @param {string} path @param {AbortSignal} signal @param {number} after @param {number} size @param {boolean} [wait]
 * @returns {Promise<Paged<"events", HistoryEvent>>}
 */
export function readPage(path, signal, after, size, wait) {
  return get(`${path}/history`, signal, { next_page_token: btoa(String(after)), page_size: size, wait_new_event: wait ? 1 : null });
}

/** @param {string} path @param {AbortSignal} signal @param {number} first @param {number} last */
export async function readRange(path, signal, first, last) {
  /** @type {HistoryEvent[]} */
  const events = [];
  // Large payloads make a page short.
  while (first + events.length <= last) {
    const page = await readPage(path, signal, first + events.length - 1, last - first - events.length + 1);
    if (page.events.length === 0) break;
    events.push(...page.events);
  }
  return events;
}

/**
 * Finds the end of a history by doubling a stride and then halving it.
 * @param {string} path @param {AbortSignal} signal @param {number} known An event that exists, or zero.
 */
export async function lastSequence(path, signal, known) {
  const near = 100;
  const exists = async (/** @type {number} */ sequence) => (await readPage(path, signal, sequence - 1, 1)).events.length > 0;
  let stride = near;
  for (; await exists(known + stride); stride *= 2) known += stride;
  for (stride /= 2; stride >= near; stride /= 2) {
    if (await exists(known + stride)) known += stride;
  }
  return known + (await readRange(path, signal, known + 1, known + near)).length;
}

/**
 * Long-polls a history until the signal, or until changed returns false. That is called
 * after an idle poll too, since a run's workers can come and go without an event.
 * @param {string} path @param {AbortSignal} signal @param {number} last
 * @param {(last: number) => Promise<boolean>} changed
 * @param {(error: unknown, willRetry: boolean) => void} failed
 */
export async function follow(path, signal, last, changed, failed) {
  // The first round does not wait: the run may have moved on since it was described.
  let wait = false;
  while (!signal.aborted) {
    try {
      const page = await readPage(path, signal, last, 1, wait);
      last = page.next_page_token ? await lastSequence(path, signal, last) : last + page.events.length;
      if (!(await changed(last))) return;
      wait = true;
    } catch (error) {
      const willRetry = !(error instanceof Refusal) || error.status >= 500 || error.status === 429;
      failed(error, willRetry);
      if (!willRetry) return;
      wait = false;
    }
    await new Promise((resolve) => setTimeout(resolve, wait ? restMS : retryMS));
    // A browser has only six connections to a server, which tabs in the background must not hold.
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true, signal }));
  }
}
