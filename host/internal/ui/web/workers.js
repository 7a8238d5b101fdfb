import { get } from "./api.js";
import { button, el } from "./dom.js";
import { time } from "./format.js";
import { redraw } from "./links.js";
import { aside, badge, heading, table } from "./parts.js";

/** @type {Column<TaskQueue>[]} */
const queueColumns = [
  ["Queue", (q) => q.name || el("span", { class: "muted" }, "Any worker")],
  ["Backlog", (q) => q.stats.approximate_backlog_count],
  ["Oldest task", (q) => q.stats.approximate_backlog_count > 0 && q.stats.approximate_backlog_age],
  ["In progress", (q) => q.stats.workflow_tasks.leased_count + q.stats.activity_tasks.leased_count],
  ["Live workers", (q) => q.name && (q.stats.pollers.active_count || el("span", { class: "warn" }, "None"))],
];

/** @type {Column<RegisteredWorker>[]} */
const workerColumns = [
  ["Worker", (w) => [w.worker_id, aside([w.runtime, w.build_id && ` · build ${w.build_id}`])]],
  ["Status", (w) => badge(w.status)],
  ["Queue", (w) => w.task_queue],
  ["Workflows", (w) => w.supported_workflow_types.join(", ")],
  ["Activities", (w) => w.supported_activity_types.join(", ")],
  ["Last seen", (w) => time(w.last_heartbeat_at)],
];

/** @type {Column<ActivityLimit>[]} */
const limitColumns = [["Activity", (l) => l.activity], ["Limit", (l) => l.max_concurrent], ["Admitted", (l) => l.admitted], ["Waiting", (l) => l.waiting]];

/** @type {View} */
export async function workersView(_params, signal) {
  /** @type {[{task_queues: TaskQueue[]}, {workers: RegisteredWorker[]}, {limits: ActivityLimit[]}]} */
  const [{ task_queues: queues }, { workers }, { limits }] = await Promise.all([get("task-queues", signal), get("workers", signal), get("activity-limits", signal)]);
  /** @param {string} title @param {Content} content */
  const section = (title, content) => el("section", {}, el("h2", {}, title), content);
  return [
    heading("Workers and queues", button("Refresh", redraw)),
    section("Queues", table(queueColumns, queues, "No queue has a worker or a backlog.")),
    section("Workers", table(workerColumns, workers, "No worker is registered. Workflows and activities in a module need none.")),
    limits.length > 0 && section("Activity limits", table(limitColumns, limits, null)),
  ];
}
