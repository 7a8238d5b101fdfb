// What a user can do to a run.
import { post, request, runPath, segment } from "./api.js";
import { announce, confirmChange } from "./dialog.js";
import { button, el, field } from "./dom.js";
import { withInput } from "./json.js";
import { go } from "./links.js";
import { errorBox, show } from "./parts.js";
import { mayOperate } from "./session.js";

/** @param {Run} run @returns {Content} */
export function runActions(run) {
  const isOpen = !run.is_terminal;
  return [
    mayOperate() && [
      isOpen && button("Signal", () => signal(run)),
      isOpen && run.waiting_on.some((wait) => wait.next_retry_at && !wait.delay) && button("Retry now", () => retry(run)),
      isOpen && !run.cancel_requested && button("Cancel", () => stop(run, "cancel")),
      isOpen && button("Terminate", () => stop(run, "terminate")),
      run.status === "failed" && run.is_current_run && button("Redrive", () => redrive(run)),
    ],
    button("Export", () => download(run).catch((/** @type {unknown} */ error) => announce(errorBox(error)))),
  ];
}

/** @param {Run} run */
function signal(run) {
  const awaited = run.waiting_on.filter((wait) => wait.kind === "signal").map((wait) => wait.name);
  const name = el("input", { name: "name", required: true, list: "signals", value: awaited.length === 1 && awaited[0] });
  const input = el("textarea", { name: "input", rows: 4, placeholder: "None" });
  confirmChange({
    title: `Signal ${run.workflow_id}`, verb: "Send signal",
    content: [field("Name", name), el("datalist", { id: "signals" }, awaited.map((value) => el("option", { value }))), field("Input, as JSON", input)],
    async act(requestID) {
      /** @type {{warning?: string}} */
      const { warning } = await post(`${runPath(run)}/signal/${segment(name.value)}`, withInput({ request_id: requestID }, input.value));
      return warning ? `Sent, but ${warning}.` : `Sent the signal ${name.value}.`;
    },
  });
}

/** @param {Run} run */
function retry(run) {
  confirmChange({
    title: `Retry the activities of ${run.workflow_id}`, verb: "Retry activities",
    content: el("p", {}, "Each activity that is waiting for its next attempt makes it now."),
    act: (requestID) => post(`${runPath(run)}/retry`, { request_id: requestID }).then(() => "Retrying."),
  });
}

/** @param {Run} run @param {"cancel" | "terminate"} how */
function stop(run, how) {
  const { verb, effect, done } = {
    cancel: { verb: "Cancel", effect: run.module ? "The run is asked to stop, and ends once its code has cleaned up." : "The run ends at once.", done: "Asked the run to stop." },
    terminate: { verb: "Terminate", effect: "The run ends at once, and none of its clean-up runs. This cannot be undone.", done: "Terminated the run." },
  }[how];
  const reason = el("input", { name: "reason", placeholder: "Optional; kept in the history" });
  confirmChange({
    title: `${verb} ${run.workflow_id}`, verb: `${verb} run`, danger: true, content: [el("p", {}, effect), field("Reason", reason)],
    act: (requestID) => post(`${runPath(run)}/${how}`, { request_id: requestID, reason: reason.value }).then(() => done),
  });
}

/** @param {Run} run */
function redrive(run) {
  const [step, forecast] = [el("input", { name: "step", type: "number", min: 1, placeholder: "The step that failed" }), el("p", { role: "status" })];
  /** @param {object} fields @returns {Promise<{run_id: string, resume_step_sequence: number}>} */
  const ask = (fields) => post(`${runPath(run)}/redrive`, { ...fields, from_step: step.value ? step.valueAsNumber : null });
  const dryRun = () => show(forecast, async () => `It would resume at step ${(await ask({ dry_run: true })).resume_step_sequence}.`);
  confirmChange({
    title: `Redrive ${run.workflow_id}`, verb: "Redrive run",
    content: [el("p", {}, "A new run keeps the results of the earlier steps, and does the rest again."), field("From step", step), el("div", {}, button("Dry run", dryRun)), forecast],
    async act(requestID) {
      const redriven = await ask({ request_id: requestID });
      go("run", { id: run.workflow_id, run: redriven.run_id });
      return `Redriven from step ${redriven.resume_step_sequence}.`;
    },
  });
}

/** A plain link could not carry the token. @param {Run} run */
async function download(run) {
  const response = await request(`${runPath(run)}/history/export?module=true`);
  const url = URL.createObjectURL(await response.blob());
  el("a", { href: url, download: `${run.run_id}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
