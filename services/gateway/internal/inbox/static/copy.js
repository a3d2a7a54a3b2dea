// @ts-check
// A button with data-copy copies the text of the element that it names.

import { one } from "./dom.js";

document.addEventListener("click", async ({ target: button }) => {
  if (!(button instanceof HTMLElement) || !button.dataset.copy) return;
  const from = one(button.dataset.copy);
  if (!from) return;
  if (from instanceof HTMLInputElement) from.select();
  else getSelection()?.selectAllChildren(from);
  try {
    await navigator.clipboard.writeText(from instanceof HTMLInputElement ? from.value : from.textContent ?? "");
    button.textContent = "Copied";
  } catch { // A browser has no clipboard for a page that came over plain HTTP from another machine.
    button.textContent = "Selected: copy it now";
  }
});
