// The tabs of a run that are read when they are opened.
import { get, runPath, segment } from "./api.js";
import { el } from "./dom.js";
import { localTime, time } from "./format.js";
import { runLink } from "./links.js";
import { aside, badge, code, empty, json, pagedTable } from "./parts.js";
import { runColumns } from "./runs.js";

const pageSize = 50;

/** @param {Run} run @param {AbortSignal} signal */
export function messagesTab(run, signal) {
  /** @type {Column<Message>[]} */
  const columns = [
    ["Stream", (m) => [m.stream, aside(m.direction === "inbound" ? m.from && ["from ", runLink(m.from)] : m.target && ["to ", runLink(m.target)])]],
    ["Direction", (m) => m.direction],
    ["State", (m) => badge(m.state)],
    ["Payload", (m) => m.reference ?? json(m.payload)],
    ["Sent", (m) => time(m.sent_at)],
  ];
  return pagedTable(columns, async (token) => {
    /** @type {Paged<"messages", Message>} */
    const page = await get(`workflows/${segment(run.workflow_id)}/messages`, signal, { page_size: pageSize, next_page_token: token });
    return { rows: page.messages, next: page.next_page_token };
  }, "This workflow has no messages.");
}

/** Only the history knows of children that have closed. @param {string} path @param {AbortSignal} signal */
export function childrenTab(path, signal) {
  /** @type {Column<HistoryEvent>[]} */
  const columns = [
    ["Workflow ID", ({ payload }) => runLink(payload.child_workflow_instance_id ?? "", payload.child_workflow_run_id)],
    ["Type", ({ payload }) => payload.child_workflow_type],
    ["Step", ({ payload }) => payload.sequence],
    ["Started", (event) => time(event.timestamp)],
  ];
  return pagedTable(columns, async (token) => {
    /** @type {HistoryEvent[]} */
    const rows = [];
    /** @type {string | null} */
    let next = token;
    for (let pages = 0; next !== null && rows.length < pageSize && pages < 20; pages++) {
      /** @type {Paged<"events", HistoryEvent>} */
      const page = await get(`${path}/history`, signal, { next_page_token: next });
      rows.push(...page.events.filter((event) => event.event_type === "ChildRunStarted"));
      next = page.next_page_token;
    }
    return { rows, next };
  }, "This run has started no children.");
}

/** @param {Run} run @param {AbortSignal} signal */
export async function stackTab(run, signal) {
  if (run.is_terminal) return empty("The run has closed, so its code is not waiting anywhere.");
  /** @type {{stack: string}} */
  const { stack } = await get(`${runPath(run)}/stack`, signal);
  return stack ? code(stack, "trace") : empty("This module does not report its stack.");
}

/** @param {string} path @param {AbortSignal} signal */
export async function logsTab(path, signal) {
  /** @type {{lines: {timestamp: string, text: string}[], truncated: boolean}} */
  const { lines, truncated } = await get(`${path}/logs`, signal);
  if (lines.length === 0) return empty("This run has logged nothing.");
  const text = lines.map((line) => `${localTime(line.timestamp).replace("T", " ")}  ${line.text}`).join("\n");
  return [code(text), truncated && el("p", { class: "muted" }, "The log is longer than the server sends.")];
}

/** @param {Run} run @param {AbortSignal} signal */
export async function runsTab(run, signal) {
  /** @type {ListedRun[]} */
  const runs = [];
  for (let /** @type {string | null} */ next = ""; next !== null;) {
    /** @type {{runs: ListedRun[], next_page_token: string | null}} */
    const page = await get(`workflows/${segment(run.workflow_id)}/runs`, signal, { next_page_token: next });
    runs.push(...page.runs);
    next = page.next_page_token;
  }
  runs.reverse();
  return pagedTable(runColumns, (token) => {
    const end = Number(token) + pageSize;
    return Promise.resolve({ rows: runs.slice(Number(token), end), next: end < runs.length ? String(end) : null });
  }, "This workflow has no runs.");
}
