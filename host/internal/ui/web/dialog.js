import { button, el, fill, form } from "./dom.js";
import { errorBox } from "./parts.js";

// crypto.randomUUID is missing on a page served without TLS from another machine.
function newRequestID() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Asks before a change, and stays open with the error if it fails. A second try
 * with the same content has the same request ID, so that it acts once.
 * @param {object} ask
 * @param {string} ask.title
 * @param {Content} ask.content
 * @param {string} ask.verb
 * @param {boolean} [ask.danger]
 * @param {(requestID: string) => Promise<string>} ask.act Returns what to tell the user.
 */
export function confirmChange({ title, content, verb, danger, act }) {
  let requestID = newRequestID();
  const problem = el("div");
  const submit = el("button", { class: danger ? "danger" : "primary" }, verb);
  /** @type {HTMLDialogElement} */
  const dialog = el("dialog", { "aria-labelledby": "dialog-title" }, form("stack", send,
    el("h2", { id: "dialog-title" }, title), content, problem,
    el("div", { class: "tools end" }, button("Close", () => dialog.close()), submit)));

  async function send() {
    submit.disabled = true;
    try {
      announce(await act(requestID));
      dialog.close();
    } catch (error) {
      fill(problem, errorBox(error));
    }
    submit.disabled = false;
  }
  dialog.addEventListener("input", () => (requestID = newRequestID()));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Where outcomes are told. It outlives the views. */
export const notices = el("div", { class: "notices", role: "status" });

/** @param {Content} content */
export function announce(content) {
  const notice = el("div", {}, content);
  fill(notices, notice);
  setTimeout(() => notice.remove(), 8000);
}
