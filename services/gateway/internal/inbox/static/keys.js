// @ts-check
// Keyboard shortcuts. No single key press makes a decision.

import { one } from "./dom.js";

/** @type {Map<string, () => void>} */
const keys = new Map();

/** Makes a key, when it is pressed outside a text field, call act. @param {string} key @param {() => void} act */
export const onKey = (key, act) => void keys.set(key, act);

/** The Approve button, from when the key a has moved the focus to it until the next key. @type {HTMLElement | undefined} */
let armed;

onKey("a", () => {
  armed = one("#approve");
  armed?.focus();
});
onKey("r", () => one("#comment")?.focus());
onKey("e", () => one("#edit")?.click());

document.addEventListener("keydown", (event) => {
  // Words that were meant for a field must not approve, as "a refund" would with its space.
  if (event.key.length === 1 && armed === document.activeElement) armed.blur();
  armed = undefined;
  const field = event.target instanceof HTMLElement && event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select") ? event.target : undefined;
  if (event.key === "Escape") field?.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey || !keys.has(event.key)) return;
  event.preventDefault();
  keys.get(event.key)?.();
});
