import { get, post, segment } from "./api.js";
import { confirmChange } from "./dialog.js";
import { button, el } from "./dom.js";
import { time } from "./format.js";
import { href, redraw, runLink } from "./links.js";
import { aside, badge, heading, pagedTable } from "./parts.js";
import { mayOperate } from "./session.js";

/** @type {Column<Schedule>[]} */
const columns = [
  ["Schedule", (s) => [s.schedule_id, aside(s.note), aside(s.info.last_error, "bad")]],
  ["Status", (s) => badge(s.status)],
  ["Starts", (s) => el("a", { href: href("runs", { workflow_type: s.workflow_type }) }, s.workflow_type)],
  ["When", ({ spec, overlap_policy: overlap }) => [
    spec.cron_expressions?.map((cron) => el("div", {}, el("code", {}, cron), " ", spec.timezone)),
    spec.intervals?.map(({ every, offset }) => el("div", {}, `every ${every}`, offset && `, offset ${offset}`)),
    aside(`on overlap: ${overlap.replaceAll("_", " ")}`),
  ]],
  ["Next", (s) => time(s.next_fire_at)],
  ["Last", (s) => [
    s.latest_workflow_instance_id ? runLink(s.latest_workflow_instance_id, null, time(s.last_fired_at) ?? undefined) : time(s.last_fired_at),
    aside([s.fires_count, " fired, ", s.info.skipped_trigger_count, " skipped"]),
  ]],
];

const changes = {
  pause: { verb: "Pause", effect: "Until it is resumed, only a new trigger or backfill starts a run. Those that are open go on." },
  resume: { verb: "Resume", effect: "It fires again from its next time." },
  trigger: { verb: "Trigger", effect: "It fires once now, subject to its overlap policy." },
};

/** @param {Schedule} schedule @param {keyof changes} change */
function changeButton({ schedule_id: id }, change) {
  const { verb, effect } = changes[change];
  return button(verb, () => confirmChange({
    title: `${verb} ${id}`, verb: `${verb} schedule`, content: el("p", {}, effect),
    async act(requestID) {
      /** @type {{outcome: string, reason?: string, message?: string}} */
      const reply = await post(`schedules/${segment(id)}/${change}`, { request_id: requestID });
      if (reply.outcome === "trigger_failed") throw new Error(reply.message);
      redraw();
      return `${id}: ${reply.outcome}${reply.reason ? ` (${reply.reason})` : ""}.`;
    },
  }));
}

/** @type {Column<Schedule>} */
const actions = ["Actions", (s) => el("div", { class: "tools nowrap" }, changeButton(s, s.paused ? "resume" : "pause"), changeButton(s, "trigger"))];

/** @type {View} */
export async function schedulesView(_params, signal) {
  const schedules = await pagedTable(mayOperate() ? [...columns, actions] : columns, async (token) => {
    /** @type {Paged<"schedules", Schedule>} */
    const page = await get("schedules", signal, { next_page_token: token });
    return { rows: page.schedules, next: page.next_page_token };
  }, ["This namespace has no schedules. Make one with ", el("code", {}, "reprise schedule create"), "."]);
  return [heading("Schedules", button("Refresh", redraw)), schedules];
}
