import { post, segment } from "./api.js";
import { el, field, form } from "./dom.js";
import { withInput } from "./json.js";
import { json, show } from "./parts.js";

/** A form that asks a run a query, now or as of a past event. @param {string} path */
export function queryPanel(path) {
  const name = el("input", { name: "name", required: true });
  const input = el("input", { name: "input", class: "mono", placeholder: "None" });
  const at = el("input", { name: "at", type: "number", min: 1, placeholder: "Latest" });
  const answer = el("section", { class: "answer", "aria-live": "polite" });

  async function ask() {
    if (answer.ariaBusy) return;
    const sequence = at.value ? at.valueAsNumber : null;
    await show(answer, async () => {
      /** @type {{result: unknown}} */
      const reply = await post(`${path}/query/${segment(name.value)}`, withInput({ at_sequence: sequence }, input.value));
      return [el("h2", {}, sequence ? `Answer after event ${sequence}` : "Answer now"), json(reply.result)];
    });
  }
  return {
    element: [
      form("card query", ask, field("Query name", name), field("Input, as JSON", input), field("At event", at), el("button", { class: "primary" }, "Ask")),
      answer,
    ],
    /** @param {number} sequence */
    askAt(sequence) {
      at.valueAsNumber = sequence;
      name.focus();
      if (name.value) void ask();
    },
  };
}
