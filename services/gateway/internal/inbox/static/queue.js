// @ts-check
// The queue's filters, and moving through it with the keyboard.

import { all, one } from "./dom.js";
import { onKey } from "./keys.js";
import { followAddress } from "./live.js";

const filters = one(".filters");
filters?.addEventListener("input", () => {
  const query = new URLSearchParams();
  for (const field of filters.querySelectorAll("input")) {
    if (field.value && (field.checked || field.type === "search")) query.set(field.name, field.value);
  }
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  followAddress();
});
one(".row[aria-current]")?.scrollIntoView({ block: "nearest" });

/** @param {number} step */
function move(step) {
  const rows = all(".queue .row");
  const at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  rows[at < 0 ? 0 : at + step]?.click();
}

onKey("j", () => move(1));
onKey("k", () => move(-1));
onKey("/", () => one("#search")?.focus());
