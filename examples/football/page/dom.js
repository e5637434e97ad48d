/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * write sets an element's text, and leaves the page alone if that is there already.
 * @param {string} id
 * @param {string | number} text
 */
export function write(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = String(text);
}
