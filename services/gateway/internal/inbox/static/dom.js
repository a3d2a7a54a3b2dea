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
