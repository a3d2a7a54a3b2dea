// @ts-check
// Needs attention. A card never arrives or leaves while others are being read. One that has been dealt with
// stays in its place, covered, and new ones wait behind a link.

import { all, one, onUpdate } from "./dom.js";

onUpdate(() => {
  const [list, link] = [one("#current"), one("#arrivals a")];
  if (!list || !link || one("#silent")) return; // A card may be missing just because its service did not answer.
  const current = new Set(list.textContent?.split(" ").filter(Boolean));
  for (const card of all(".problem").filter(({ id }) => !current.has(id))) {
    one(":scope > fieldset", card)?.toggleAttribute("disabled", true);
    one(".gone", card)?.toggleAttribute("hidden", false);
    one(".or-moved", card)?.toggleAttribute("hidden", !current.has(`more-${card.id.split("-")[0]}`));
  }
  for (const count of all("[data-count]")) {
    if (!current.has(count.dataset.count ?? "")) count.textContent = "0";
  }
  if (!current.size) one("#problems")?.replaceChildren();
  const shown = new Set(all(".problem:has(> fieldset:enabled), .pages, [data-count]").map((part) => part.id || part.dataset.count));
  link.hidden = [...current].every((key) => shown.has(key));
  if (!link.hidden && !one(".problem")) location.reload(); // Nothing is being read.
});
