import { button, el, field, fill, form } from "./dom.js";
import { eventRow } from "./event.js";
import { readRange } from "./history.js";
import { errorBox } from "./parts.js";

const windowSize = 100;

/** A window on a history, newest first. While it is at the end, it moves along as the history grows. */
export class Timeline {
  /** The last event that is known of. */
  last = 0;
  /** The newest event in the window. */
  #top = 0;
  /** Moves are made one at a time, so that a click and a new event cannot cross. */
  #moving = Promise.resolve();
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #list = el("ol", { class: "timeline", "aria-label": "Events, newest first" });
  #position = el("span", { class: "muted position" });
  #problem = el("div");
  #newer = [button("Newest", () => this.#browse(() => this.last)), button("Newer", () => this.#browse(() => this.#top + windowSize))];
  #older = [button("Older", () => this.#browse(() => this.#top - windowSize)), button("Oldest", () => this.#browse(() => 1))];

  /** @param {string} path @param {AbortSignal} signal @param {(sequence: number) => void} queryAt */
  constructor(path, signal, queryAt) {
    this.path = path;
    this.signal = signal;
    this.queryAt = queryAt;
    const target = el("input", { name: "event", type: "number", min: 1, required: true });
    const jump = form("tools", () => this.#reveal(target.valueAsNumber), field("Go to event", target, "inline"));
    this.element = el("div", { class: "stack" },
      el("div", { class: "pager" }, this.#position, jump, el("div", { class: "tools" }, this.#newer, this.#older)), this.#problem, this.#list);
  }

  /** Takes note that the history now ends at last. @param {number} last */
  grow(last) {
    return this.#move(() => {
      const top = this.#top === this.last ? last : this.#top;
      return { top, last };
    });
  }

  /** @param {number} sequence */
  async #reveal(sequence) {
    await this.#browse(() => (this.#rows.has(sequence) ? this.#top : sequence));
    const row = this.#rows.get(Math.min(sequence, this.last));
    row?.querySelector("details")?.setAttribute("open", "");
    row?.querySelector("summary")?.focus();
  }

  /** @param {() => number} top */
  #browse(top) {
    return this.#move(() => ({ top: top(), last: this.last })).catch((/** @type {unknown} */ error) => fill(this.#problem, errorBox(error)));
  }

  /** @param {() => {top: number, last: number}} choose */
  #move(choose) {
    const moved = this.#moving.then(() => this.#draw(choose()));
    this.#moving = moved.catch(() => undefined); // The caller is told.
    return moved;
  }

  /** @param {{top: number, last: number}} to */
  async #draw({ top, last }) {
    top = Math.min(Math.max(top, windowSize), last);
    const first = Math.max(top - windowSize + 1, 1);
    // Rows that stay are left alone, so that an open one stays open.
    const keepFrom = top >= this.#top ? first : Infinity;
    const events = await readRange(this.path, this.signal, top >= this.#top ? Math.max(first, this.#top + 1) : first, top);
    for (const [sequence, row] of this.#rows) {
      if (sequence >= keepFrom) continue;
      row.remove();
      this.#rows.delete(sequence);
    }
    for (const event of events) {
      const row = eventRow(event, this.queryAt);
      this.#rows.set(event.sequence, row);
      this.#list.prepend(row);
    }
    [this.#top, this.last] = [top, last];
    for (const control of this.#newer) control.disabled = top === last;
    for (const control of this.#older) control.disabled = first === 1;
    fill(this.#position, "Events ", first, "–", top, " of ", last);
    fill(this.#problem);
  }
}
