// Every element is made here, and a string only ever becomes a text node or an attribute.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes Those that are false or missing are left out.
 * @param {Content[]} content
 */
export function el(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, content);
  return element;
}

/** Replaces what an element holds. @param {Element} element @param {Content[]} content */
export function fill(element, ...content) {
  element.replaceChildren(...nodes(content));
}

/** @param {Content} content @returns {(Node | string)[]} */
function nodes(content) {
  if (Array.isArray(content)) return content.flatMap(nodes);
  if (content === false || content == null) return [];
  return [typeof content === "number" ? content.toLocaleString("en") : content];
}

/** @param {string} label @param {() => unknown} act @param {string} [style] */
export function button(label, act, style) {
  const element = el("button", { type: "button", class: style }, label);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} style @param {() => unknown} submit @param {Content[]} content */
export function form(style, submit, ...content) {
  const element = el("form", { class: style, autocomplete: "off", spellcheck: "false" }, content);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/** @param {string} label @param {HTMLElement} control @param {string} [style] */
export function field(label, control, style) {
  return el("label", { class: style }, el("span", {}, label), control);
}

/** @param {string} name @param {[value: string, label: string][]} options @param {string | null} chosen */
export function select(name, options, chosen) {
  // A link may carry a value that is not on offer, and the control must still show what is in force.
  if (chosen && !options.some(([value]) => value === chosen)) options = [...options, [chosen, chosen]];
  return el("select", { name }, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}
