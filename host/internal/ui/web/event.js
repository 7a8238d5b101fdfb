import { button, el } from "./dom.js";
import { shorten, time } from "./format.js";
import { runLink } from "./links.js";
import { code, json } from "./parts.js";

const nameFields = ["activity_type", "signal_name", "update_name", "child_workflow_type", "workflow_type", "stream", "change_id"];
const valueFields = ["arguments", "result", "output", "payload", "messages", "attributes"];

/** @param {string} type */
function tone(type) {
  if (/Failed|TimedOut|Terminated|Undelivered|Rejected/.test(type)) return "bad";
  if (/Blocked|Retry|Cancel/.test(type)) return "warn";
  if (/Completed/.test(type)) return "good";
  return /Signal|Update|Message/.test(type) ? "info" : "plain";
}

/** What an event says, in one line. @param {HistoryEvent["payload"]} payload @returns {Content} */
function gist(payload) {
  const name = nameFields.map((field) => payload[field]).find((value) => typeof value === "string");
  const value = valueFields.find((field) => field in payload);
  const text = payload.message ?? payload.reason ?? (value && JSON.stringify(payload[value]));
  const notes = [payload.sequence && `step ${payload.sequence}`, payload.attempt && `attempt ${payload.attempt}`, payload.by && `by ${payload.by}`];
  return [
    name && el("span", {}, name),
    notes.map((note) => (note ? el("span", { class: "note" }, note) : null)),
    text && el("span", { class: "mono muted" }, shorten(text, 200)),
  ];
}

/** @param {HistoryEvent} event @param {(sequence: number) => void} queryAt */
export function eventRow(event, queryAt) {
  const details = el("details", {}, el("summary", {},
    el("span", { class: "sequence" }, String(event.sequence)), el("span", { class: "type" }, event.event_type),
    el("span", { class: "gist" }, gist(event.payload)), time(event.timestamp, true)));
  details.addEventListener("toggle", () => {
    const { stack_trace: stack, ...payload } = event.payload;
    const other = event.payload.child_workflow_instance_id ?? event.payload.target_workflow_id;
    details.append(el("div", { class: "stack" }, json(payload), stack && code(stack, "trace"), el("div", { class: "tools" },
      button("Query at this event", () => queryAt(event.sequence)), other && runLink(other, event.payload.child_workflow_run_id, ["Open ", other]))));
  }, { once: true });
  return el("li", { "data-tone": tone(event.event_type) }, details);
}
