import { el, field, form } from "./dom.js";
import { redraw } from "./links.js";
import { errorBox } from "./parts.js";
import { session } from "./session.js";

/** @param {string} problem Why the last token was no good, if there was one. */
export function signInView(problem) {
  // Other characters cannot go in a header.
  const token = el("input", { name: "token", type: "password", required: true, autofocus: true, pattern: "[ -~]+", title: "A token is plain ASCII." });
  const signIn = () => {
    session.token = token.value.trim();
    redraw();
  };
  return form("card stack sign-in", signIn,
    el("h1", {}, "Sign in"),
    el("p", { class: "muted" }, "This server needs a token. An admin makes one with ", el("code", {}, "reprise token create"), ". It is kept until you close this tab."),
    field("Token", token), problem && errorBox(problem), el("button", { class: "primary" }, "Sign in"));
}
