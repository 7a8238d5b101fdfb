// What someone on call reads first: why a run is stuck or how it ended, and what it waits for.
import { el } from "./dom.js";
import { duration, shorten, time } from "./format.js";
import { moduleLink, runLink } from "./links.js";
import { aside, code, json } from "./parts.js";

const mostWaitsShown = 20;

/** @param {Run} run @returns {Content} */
export function summary(run) {
  /** @type {[string, unknown, boolean][]} */
  const values = [
    ["Input", run.input, true], ["Output", run.output, run.status === "completed" && !run.continued_to_run_id],
    ["Search attributes", run.search_attributes, run.search_attributes != null], ["Memo", run.memo, run.memo != null],
  ];
  return [
    facts(run), trouble(run), !run.is_terminal && waits(run), warnings(run),
    el("div", { class: "values" }, values.map(([title, value, isShown]) => isShown && el("section", { "aria-label": title }, el("h2", {}, title), json(value)))),
  ];
}

/** @param {Run} run */
function facts(run) {
  const otherRun = (/** @type {string | null} */ id) => id && runLink(run.workflow_id, id, el("span", { class: "mono" }, id));
  const all = {
    "Type": run.workflow_type,
    "Run": el("span", { class: "mono" }, run.run_id),
    "Module": run.module && moduleLink(run.module),
    "Queue": run.task_queue,
    "Started": time(run.started_at),
    "Closed": time(run.closed_at),
    "Duration": run.closed_at && duration(run.started_at, run.closed_at),
    "Deadline": !run.is_terminal && time(run.run_deadline_at ?? run.execution_deadline_at),
    "Cancellation": !run.is_terminal && run.cancel_requested && "requested",
    "Business key": run.business_key,
    "Parent": run.parent_workflow_id && runLink(run.parent_workflow_id),
    "Previous run": otherRun(run.continued_from_run_id),
    "Next run": otherRun(run.continued_to_run_id),
    "Superseded by": !run.is_current_run && runLink(run.workflow_id, null, "the current run"),
  };
  return el("dl", { class: "card facts" }, Object.entries(all).map(([name, value]) => value && el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

/** @param {Run} run */
function trouble({ blocked, failure, status, module }) {
  if (blocked) {
    return el("section", { class: "card stack trouble", "data-tone": "warn" },
      el("h2", {}, `Blocked: ${blocked.kind}`), el("p", { class: "reason" }, shorten(blocked.reason, 2000)), blocked.stack && code(blocked.stack, "trace"),
      module && el("p", { class: "muted" }, "Inputs are kept meanwhile. Fix the code, then resume the run with ", el("code", {}, "reprise upgrade"), "."));
  }
  return failure && el("section", { class: "card stack trouble", "data-tone": status === "failed" ? "bad" : "plain" },
    el("h2", {}, status.charAt(0).toUpperCase() + status.slice(1), failure.type && failure.type !== status && `: ${failure.type}`),
    el("p", { class: "reason" }, shorten(failure.message, 2000) || "No reason was given."),
    failure.details != null && json(failure.details), failure.stack && code(failure.stack, "trace"));
}

/** @param {Run} run */
function waits({ waiting_on: all, open_steps: steps }) {
  // Among thousands of activities, those in trouble are the ones to see.
  const isTroubled = (/** @type {Wait} */ wait) => Number(Boolean(wait.last_error ?? wait.warning));
  const shown = all.toSorted((a, b) => isTroubled(b) - isTroubled(a)).slice(0, mostWaitsShown);
  return all.length > 0 && el("section", { class: "card waits" },
    el("h2", {}, "Waiting for"), el("ul", {}, shown.map(waitItem)),
    all.length > shown.length && aside(["Only ", shown.length, " are shown. The run has ", steps, " open steps."]));
}

/** @param {Run} run */
function warnings(run) {
  const all = [
    ...Object.entries(run.unread_signals ?? {}).map(([name, count]) => `Unread signals named ${name}: ${String(count)}`),
    ...(run.skipped_signals ?? []).map(({ name, count, reason }) => `Skipped signals named ${name}: ${String(count)}, as ${reason}`),
    ...run.warnings ?? [],
  ];
  return all.length > 0 && el("section", { class: "card", "aria-label": "Warnings" }, all.map((text) => aside(text, "warn")));
}

/** @param {Wait} wait */
function waitItem(wait) {
  const notes = [
    wait.step ? `step ${wait.step}` : null, wait.attempt ? `attempt ${wait.attempt}` : null,
    wait.losses ? `losses: ${wait.losses}` : null, wait.delay ? `not begun: ${wait.delay.replace("_", " ")}` : null,
    wait.next_retry_at && ["next try at ", time(wait.next_retry_at)], wait.fire_at && ["until ", time(wait.fire_at)],
  ];
  return el("li", {}, el("span", { class: "muted" }, wait.kind.replace("_", " ")), el("div", {},
    el("div", { class: "tools" }, wait.name && el("strong", {}, wait.name), wait.workflow_id && runLink(wait.workflow_id),
      notes.map((note) => note && el("span", { class: "note" }, note))),
    aside(shorten(wait.last_error ?? "", 1000), "bad"), aside(wait.warning, "warn")));
}
