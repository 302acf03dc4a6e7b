// Builds elements. Strings only ever become text, so nothing from a file can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | null | false)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces the children, leaving out those that are `null` or `false`.
 * @param {Element} element
 * @param {(Node | string | null | false)[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text @returns {HTMLElement} */
export function dim(text) {
  return make("div", { className: "dim" }, text);
}

/** @param {number} number @returns {string} */
export function short(number) {
  return String(Number(number.toFixed(Math.abs(number) < 100 ? 4 : 2)));
}
