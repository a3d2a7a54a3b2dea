// @ts-check
// Helpers for finding elements, and for setting up a page.

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement[]} */
export const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {string} selector @param {ParentNode} root @returns {HTMLElement | undefined} */
export const one = (selector, root = document) => /** @type {HTMLElement | null} */ (root.querySelector(selector)) ?? undefined;

/** Calls setUp now, and again whenever the answer to a form replaces the page. @param {() => void} setUp */
export function onPage(setUp) {
  setUp();
  document.addEventListener("page", setUp);
}

/** Calls react whenever a live update has changed a part of the page. @param {() => void} react */
export const onUpdate = (react) => document.addEventListener("update", react);

/** Returns the name of the person for whom the server rendered the page, or "". */
export const reader = () => document.body.dataset.reader ?? "";

/** Returns a new element with a class and contents. A string among them stays text.
 * @param {string} name @param {string} className @param {(Node | string)[]} contents */
export function element(name, className, ...contents) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...contents);
  return made;
}

/** Returns the page in a response. @param {Response} response */
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
