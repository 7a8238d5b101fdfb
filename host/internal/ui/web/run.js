// One run: how it stands, kept up to date, and tabs with its details.
import { runActions } from "./actions.js";
import { get, runPath } from "./api.js";
import { button, el, fill } from "./dom.js";
import { follow, lastSequence } from "./history.js";
import { href } from "./links.js";
import { badge, errorBox, show } from "./parts.js";
import { queryPanel } from "./query.js";
import { childrenTab, logsTab, messagesTab, runsTab, stackTab } from "./runtabs.js";
import { summary } from "./summary.js";
import { Timeline } from "./timeline.js";

/** @type {View} */
export async function runView(params, signal) {
  /** @type {Run} */
  let run = await get(runPath({ workflow_id: params.get("id") ?? "", run_id: params.get("run") ?? "" }), signal);
  // From here on the run is named, so that nothing meant for it reaches a successor.
  const path = runPath(run);
  const [status, tools, standing] = [el("span", { role: "status" }), el("div", { class: "tools" }), el("div", { class: "stack" })];
  const [connection, panel] = [el("div"), el("div")];

  const drawRun = () => {
    fill(status, badge(run.continued_to_run_id ? "continued" : run.status));
    fill(tools, runActions(run));
    fill(standing, summary(run));
  };
  async function refresh() {
    /** @type {Run} */
    const latest = await get(path, signal);
    // Drawing it again would drop the user's selection and focus.
    const comparable = (/** @type {Run} */ r) => JSON.stringify({ ...r, last_progress_at: null });
    if (comparable(latest) === comparable(run)) return;
    run = latest;
    drawRun();
  }

  const query = queryPanel(path);
  const timeline = new Timeline(path, signal, (sequence) => void openTab("Query").then(() => query.askAt(sequence)));
  /** @type {Record<string, () => Content | Promise<Content>>} */
  const tabs = {
    Timeline: () => timeline.element,
    Query: () => query.element,
    Messages: () => messagesTab(run, signal),
    Children: () => childrenTab(path, signal),
    ...(run.module && { Stack: () => stackTab(run, signal), Logs: () => logsTab(path, signal) }),
    Runs: () => runsTab(run, signal),
  };
  const tabButtons = Object.keys(tabs).map((name) => button(name, () => openTab(name)));

  /** @param {string} name */
  async function openTab(name) {
    for (const tab of tabButtons) tab.ariaPressed = String(tab.textContent === name);
    if (panel.isConnected) history.replaceState(null, "", href("run", { id: run.workflow_id, run: run.run_id, tab: name }));
    // Each opening has an element of its own, so that a slow tab cannot draw over a later one.
    const body = el("div", { class: "stack" });
    fill(panel, body);
    await show(body, () => tabs[name]?.());
  }

  drawRun();
  await timeline.grow(await lastSequence(path, signal, 0));
  await openTab(Object.keys(tabs).find((name) => name === params.get("tab")) ?? "Timeline");
  if (!run.is_terminal) {
    void follow(path, signal, timeline.last, async (last) => {
      // In this order, the last event is on the page by the time that a closed run ends the following.
      await timeline.grow(last);
      await refresh();
      if (run.is_terminal) await timeline.grow(await lastSequence(path, signal, last));
      fill(connection);
      return !run.is_terminal;
    }, (error, willRetry) => fill(connection, errorBox(`${errorBox(error).textContent} ${willRetry ? "Trying again." : "This page is no longer live."}`)));
  }
  return [
    el("div", { class: "heading" }, el("div", { class: "title" }, el("h1", {}, run.workflow_id), status), tools),
    connection, standing, el("div", { class: "tabs", role: "group", "aria-label": "Details" }, tabButtons), panel,
  ];
}
