import { parse } from "./json.js";
import { queryString } from "./links.js";
import { session } from "./session.js";

/** The server's answer to a request that it did not carry out. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Encodes an ID or a name for a path. @param {string} name */
export function segment(name) {
  if (name === "." || name === "..") {
    throw new Error(`A browser cannot ask for the name "${name}": it drops it from the path, however it is encoded. Use the reprise command for this one.`);
  }
  return encodeURIComponent(name);
}

/** @param {Pick<ListedRun, "workflow_id" | "run_id">} run The current run, if run_id is empty. */
export function runPath(run) {
  return `workflows/${segment(run.workflow_id)}${run.run_id && `/runs/${segment(run.run_id)}`}`;
}

/** @param {string} path Below /api. @param {RequestInit} [init] */
export async function request(path, init = {}) {
  const headers = new Headers({ "X-Namespace": session.namespace });
  if (session.token) headers.set("Authorization", `Bearer ${session.token}`);
  if (init.body) headers.set("Content-Type", "application/json");
  const response = await fetch(`api/${path}`, { ...init, headers, cache: "no-store" }).catch((/** @type {unknown} */ cause) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  // A proxy's error is not JSON.
  const body = /** @type {{message?: string}} */ (await response.json().catch(() => ({})));
  throw new Refusal(response.status, body.message ?? `The server answered with status ${response.status}.`);
}

/** @template Reply @param {string} path @param {AbortSignal} signal @param {Params} query @returns {Promise<Reply>} */
export async function get(path, signal, query = {}) {
  const response = await request(path + queryString(query), { signal });
  return /** @type {Reply} */ (parse(await response.text()));
}

/** @template Reply @param {string} path @param {object | string} body A string is sent as it is. @returns {Promise<Reply>} */
export async function post(path, body) {
  const response = await request(path, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
  return /** @type {Reply} */ (parse(await response.text()));
}
