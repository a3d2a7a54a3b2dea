// @ts-check
// Keyboard shortcuts. No single key press makes a decision.

import { one } from "./dom.js";

/** @type {Map<string, () => void>} */
const keys = new Map();

/** Makes a key, when it is pressed outside a text field, call act. @param {string} key @param {() => void} act */
export const onKey = (key, act) => void keys.set(key, act);

onKey("a", () => one("#approve")?.focus());
onKey("r", () => one("#comment")?.focus());
onKey("e", () => one("#edit")?.click());

document.addEventListener("keydown", (event) => {
  const field = event.target instanceof HTMLElement && event.target.matches("input:not([type=radio], [type=checkbox]), textarea, select") ? event.target : undefined;
  if (event.key === "Escape") field?.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey || !keys.has(event.key)) return;
  event.preventDefault();
  keys.get(event.key)?.();
});
