// A place is "#/VIEW?PARAMS". IDs go in the parameters, where any text is safe.
import { el } from "./dom.js";
import { session } from "./session.js";

/** Leaves out what is blank. @param {Params} params */
export function queryString(params) {
  const text = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))).toString();
  return text && `?${text}`;
}

/** @param {string} view @param {Params} params */
export function href(view, params = {}) {
  return `#/${view}${queryString({ ns: session.namespace, ...params })}`;
}

export function currentPlace() {
  const [, view, query] = /^#\/([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return { view: view || "runs", params: new URLSearchParams(query) };
}

/** Draws the current view anew. */
export function redraw() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** @param {string} view @param {Params} [params] */
export function go(view, params) {
  const target = href(view, params);
  if (target === location.hash) redraw();
  else location.hash = target;
}

/** @param {string} id @param {string | null} [run] The current one, if left out. @param {Content} [label] */
export function runLink(id, run, label = id) {
  return el("a", { href: href("run", { id, run }) }, label);
}

/** Leads to the module's runs. @param {string} module */
export function moduleLink(module) {
  return el("a", { href: href("runs", { module }), title: module, class: "mono" }, module.slice(0, 12));
}
