import { get } from "./api.js";
import { button, el } from "./dom.js";
import { time } from "./format.js";
import { href, moduleLink, redraw } from "./links.js";
import { aside, badge, heading, table } from "./parts.js";

/** @param {StoredModule} module @param {string} status @param {number} count */
function runCount({ module, more_open_runs: more }, status, count) {
  return count > 0 || more ? el("a", { href: href("runs", { module, status }) }, count, more && "+") : count;
}

/** @type {Column<StoredModule>[]} */
const columns = [
  ["Module", (m) => [moduleLink(m.module), aside(m.bytes < 2 ** 20 ? `${Math.ceil(m.bytes / 1024)} KiB` : `${(m.bytes / 2 ** 20).toFixed(1)} MiB`)]],
  ["Status", (m) => badge(m.deployed_for.length > 0 ? "deployed" : "stored")],
  ["Workflows", (m) => [
    m.workflows.join(", "),
    m.deployed_for.length > 0 && m.deployed_for.length < m.workflows.length && aside(`Takes new runs of ${m.deployed_for.join(", ")}`),
  ]],
  ["Activities", (m) => m.activities.join(", ")],
  ["Open runs", (m) => runCount(m, "running", m.open_runs)],
  ["Blocked", (m) => runCount(m, "blocked", m.blocked_runs)],
  ["Stored", (m) => time(m.stored_at)],
];

/** @type {View} */
export async function modulesView(_params, signal) {
  /** @type {{modules: StoredModule[]}} */
  const { modules } = await get("modules", signal);
  return [heading("Modules", button("Refresh", redraw)), table(columns, modules, ["This namespace has no modules. Add one with ", el("code", {}, "reprise deploy"), "."])];
}
