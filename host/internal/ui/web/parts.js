// The pieces that several views are made of.
import { button, el, fill } from "./dom.js";
import { pretty } from "./json.js";

// Laying out megabytes of text would freeze the page.
const mostShownAtFirst = 20_000;

/** @param {string} status */
export function badge(status) {
  return el("span", { class: "badge", "data-status": status }, status);
}

/** @param {string} title @param {Content[]} tools */
export function heading(title, ...tools) {
  return el("div", { class: "heading" }, el("h1", {}, title), el("div", { class: "tools" }, tools));
}

/** @param {Content[]} content */
export function empty(...content) {
  return el("p", { class: "empty" }, content);
}

/** A second line, in a quieter voice. @param {Content} content @param {string} [style] */
export function aside(content, style = "muted") {
  return content ? el("div", { class: `aside ${style}` }, content) : null;
}

/** @param {unknown} error */
export function errorBox(error) {
  const text = error instanceof Error ? error.message : String(error);
  return el("p", { class: "error", role: "alert" }, text.charAt(0).toUpperCase() + text.slice(1));
}

/** Shows what load gives, or why it failed. @param {Element} element @param {() => Content | Promise<Content>} load */
export async function show(element, load) {
  element.ariaBusy = "true";
  try {
    fill(element, await load());
  } catch (error) {
    fill(element, errorBox(error));
  }
  element.ariaBusy = null;
}

/** @param {string} text @param {string} [style] */
export function code(text, style) {
  const block = el("pre", { class: style, tabindex: 0 }, text.slice(0, mostShownAtFirst));
  if (text.length > mostShownAtFirst) block.append("…\n", button(`Show all ${text.length.toLocaleString("en")} characters`, () => fill(block, text)));
  return block;
}

/** @param {unknown} value */
export function json(value) {
  return code(pretty(value));
}

/**
 * On a narrow screen each row becomes a card, whose cells are labelled from data-label.
 * @template Row @param {Column<Row>[]} columns @param {Row[]} rows @param {Content} ifNone
 */
export function table(columns, rows, ifNone) {
  if (rows.length === 0) return empty(ifNone);
  return el("table", {},
    el("thead", {}, el("tr", {}, columns.map(([title]) => el("th", { scope: "col" }, title)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, columns.map(([title, cell]) => el("td", { "data-label": title }, el("div", {}, cell(row))))))));
}

/**
 * A table that shows one page at a time.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {(token: string) => Promise<{rows: Row[], next: string | null}>} load The first page's token is empty.
 * @param {Content} ifNone
 */
export async function pagedTable(columns, load, ifNone) {
  const [page, position] = [el("div"), el("span", { class: "muted", role: "status" })];
  /** @type {string[]} The tokens of the pages up to the one shown. */
  let trail = [];
  let following = "";
  const previous = button("Previous", () => turn(trail.slice(0, -1)));
  const next = button("Next", () => turn([...trail, following]));
  const pager = el("div", { class: "pager", hidden: true }, position, previous, next);

  /** @param {string[]} to */
  async function turn(to) {
    if (page.ariaBusy) return;
    await show(page, async () => {
      const loaded = await load(to.at(-1) ?? "");
      [trail, following] = [to, loaded.next ?? ""];
      [previous.disabled, next.disabled] = [trail.length === 0, !following];
      pager.hidden = previous.disabled && next.disabled;
      fill(position, "Page ", trail.length + 1);
      return table(columns, loaded.rows, pager.hidden ? ifNone : "This page has none.");
    });
    if (page.getBoundingClientRect().top < 0) page.scrollIntoView();
  }
  await turn([]);
  return [page, pager];
}
