import { button, el, field, select } from "./dom.js";
import { go, href, redraw } from "./links.js";
import { session } from "./session.js";

const sections = { runs: "Runs", schedules: "Schedules", workers: "Workers", modules: "Modules" };

/** @param {string} view @param {string[]} namespaces @returns {Content} */
export function header(view, namespaces) {
  const brand = el("span", { class: "brand" }, el("img", { src: "web/icon.svg", alt: "", width: 22, height: 22 }), "reprise");
  if (!session.identity) return brand;
  const section = Object.hasOwn(sections, view) ? view : "runs";
  const picker = select("namespace", namespaces.map((name) => [name, name]), session.namespace);
  picker.addEventListener("change", () => go(section, { ns: picker.value }));
  const { name, role } = session.identity;
  return [
    brand,
    el("nav", { "aria-label": "Sections" }, Object.entries(sections).map(([target, label]) =>
      el("a", { href: href(target), "aria-current": target === section && "page" }, label))),
    field("Namespace", picker, "inline"),
    session.token && el("div", { class: "tools" }, el("span", { class: "muted" }, name && `${name} · `, role), button("Sign out", signOut)),
  ];
}

function signOut() {
  session.token = "";
  redraw();
}
