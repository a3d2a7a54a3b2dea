// @ts-check
// Jumping between the changes that a diff marks. Nothing is hidden or folded.

import { all, one } from "./dom.js";

/** Returns the first element of each change. A removal and the addition that follows it are one change. @param {Element} diff */
const changesIn = (diff) => all("del, ins", diff).filter((mark) => !["DEL", "INS"].includes(mark.previousSibling?.nodeName ?? ""));

/** @param {HTMLElement} diff @param {string | undefined} direction */
function jump(diff, direction) {
  const changes = changesIn(diff);
  const at = direction === "first" ? -1 : changes.findIndex((mark) => mark.classList.contains("current"));
  const to = direction === "previous" ? Math.max(at, 0) - 1 : at + 1;
  const change = changes.at(to % changes.length);
  if (!change) return;
  for (const mark of all(".current", diff)) mark.classList.remove("current");
  change.classList.add("current");
  change.scrollIntoView({ block: "center" });
  all("output", diff)[0].textContent = `Change ${changes.indexOf(change) + 1} of ${changes.length}`;
  if (direction === "first") one("[data-jump=next]", diff)?.focus({ preventScroll: true });
}

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-jump]");
  if (!(button instanceof HTMLElement)) return;
  const { jump: direction, to } = button.dataset;
  const diff = to ? one(`${to}:has(.jump)`, button.closest(".request-details") ?? document) : button.closest(".compared");
  if (diff instanceof HTMLElement) jump(diff, direction);
});
