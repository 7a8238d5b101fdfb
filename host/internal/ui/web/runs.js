import { get } from "./api.js";
import { el, field, form, select } from "./dom.js";
import { duration, localTime, time } from "./format.js";
import { go, href, moduleLink, runLink } from "./links.js";
import { aside, badge, heading, pagedTable } from "./parts.js";

const filters = ["status", "workflow_type", "module", "started_from", "started_before", "query"];

/** @type {[string, string][]} The server reads running and failed as groups of statuses. */
const statuses = [
  ["", "Any"], ["running", "Running or blocked"], ["blocked", "Blocked"], ["completed", "Completed"],
  ["failed", "Failed or stopped"], ["cancelled", "Cancelled"], ["terminated", "Terminated"],
];

/** @type {Column<ListedRun>[]} */
export const runColumns = [
  ["Workflow ID", (run) => [runLink(run.workflow_id, run.run_id), aside([run.run_number > 1 && `run ${run.run_number}`, run.business_key].filter(Boolean).join(" · "))]],
  ["Status", (run) => badge(run.damage ? "damaged" : run.status)],
  ["Type", (run) => run.workflow_type],
  ["Runs on", (run) => (run.module ? moduleLink(run.module) : run.task_queue)],
  ["Started", (run) => time(run.started_at)],
  ["Duration", (run) => el("span", { class: run.closed_at ? "nowrap" : "nowrap muted" }, duration(run.started_at, run.closed_at))],
];

/** @type {View} */
export async function runsView(params, signal) {
  const chosen = Object.fromEntries(filters.map((name) => [name, params.get(name)]));
  const isFiltered = Object.values(chosen).some(Boolean);
  const runs = await pagedTable(runColumns, async (token) => {
    // Where no index serves a query, a page may be empty and not be the last.
    for (;;) {
      /** @type {Paged<"workflows", ListedRun>} */
      const page = await get("workflows", signal, { ...chosen, next_page_token: token });
      if (page.workflows.length > 0 || !page.next_page_token) return { rows: page.workflows, next: page.next_page_token };
      token = page.next_page_token;
    }
  }, isFiltered ? "No run matches these filters." : ["This namespace has no runs. Start one with ", el("code", {}, "reprise start"), "."]);
  return [heading("Runs"), filterForm(params, isFiltered), runs];
}

/** @param {URLSearchParams} params @param {boolean} isFiltered */
function filterForm(params, isFiltered) {
  /** @param {string} name @param {string} placeholder */
  const text = (name, placeholder) => el("input", { name, placeholder, value: params.get(name) });
  /** @param {string} name */
  const moment = (name) => el("input", { name, type: "datetime-local", value: localTime(params.get(name) ?? "").slice(0, 16) });
  const controls = {
    "Search": text("query", 'A run ID, part of a workflow ID, or an expression such as WorkflowType = "order"'),
    "Status": select("status", statuses, params.get("status")),
    "Type": text("workflow_type", "Any"),
    "Module": text("module", "Any hash"),
    "Started from": moment("started_from"),
    "Started before": moment("started_before"),
  };
  // Times go into the address in UTC, so that a link means the same in every zone.
  const apply = () => go("runs", Object.fromEntries(Object.values(controls).map(({ name, type, value }) =>
    [name, type === "datetime-local" && value ? new Date(value).toISOString() : value])));
  return form("card filters", apply,
    Object.entries(controls).map(([label, control]) => field(label, control, control.name)),
    el("div", { class: "tools end" }, isFiltered && el("a", { href: href("runs") }, "Clear"), el("button", { class: "primary" }, "Find runs")));
}
