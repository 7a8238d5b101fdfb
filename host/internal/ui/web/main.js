// Finds out who the user is, and draws the view that the address names.
import { get, Refusal } from "./api.js";
import { notices } from "./dialog.js";
import { button, el, fill } from "./dom.js";
import { header } from "./header.js";
import { currentPlace, redraw } from "./links.js";
import { modulesView } from "./modules.js";
import { empty, errorBox } from "./parts.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { schedulesView } from "./schedules.js";
import { session } from "./session.js";
import { signInView } from "./signin.js";
import { workersView } from "./workers.js";

/** @type {Map<string, View>} */
const views = new Map(Object.entries({ runs: runsView, run: runView, modules: modulesView, workers: workersView, schedules: schedulesView }));

const [top, main] = [el("header"), el("main", { tabindex: -1 })];
let visit = new AbortController();
/** @type {string[]} */
let namespaces = [];

/** Ends the requests and dialogs of the view that was shown. */
function leave() {
  visit.abort();
  visit = new AbortController();
  document.querySelector("dialog")?.close();
  return visit.signal;
}

/** @param {Content} content */
function present(content) {
  fill(top, header(currentPlace().view, namespaces));
  fill(main, content);
  main.ariaBusy = null;
  document.title = [main.querySelector("h1")?.textContent, "reprise"].filter(Boolean).join(" · ");
  const wantsFocus = main.querySelector("[autofocus]");
  (wantsFocus instanceof HTMLElement ? wantsFocus : main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} problem */
function askForToken(problem) {
  leave();
  session.token = "";
  present(signInView(problem));
}

/** @param {AbortSignal} signal @returns {Promise<Identity>} */
async function identify(signal) {
  /** @type {Identity} */
  const identity = await get("whoami", signal);
  if (identity.role === "worker") {
    askForToken("That token is for workers. This page needs the role read, operate or admin.");
    throw new Refusal(403, "the token cannot read");
  }
  /** @type {{namespaces: {name: string}[]}} */
  const listed = await get("namespaces", signal);
  namespaces = listed.namespaces.map((namespace) => namespace.name);
  return identity;
}

async function draw() {
  const signal = leave();
  const { view, params } = currentPlace();
  main.ariaBusy = "true";
  /** @type {Content} */
  let content;
  try {
    session.identity ??= await identify(signal);
    session.namespace = params.get("ns") || (namespaces.includes("default") ? "default" : (namespaces[0] ?? "default"));
    content = (await views.get(view)?.(params, signal)) ?? empty("There is no such page.");
  } catch (error) {
    content = [errorBox(error), el("div", {}, button("Try again", redraw))];
  }
  if (!signal.aborted) present(content);
}

addEventListener("hashchange", () => void draw());
addEventListener("unauthorized", () => askForToken(session.token && "The server does not accept that token."));
document.body.append(top, main, notices);
void draw();
