// @ts-check
// Reviewing the chosen requests. The address names those that were taken out, so a reload does not put them back.

import { choose } from "./choose.js";
import { all, one, onPage, onUpdate } from "./dom.js";

const boxes = () => /** @type {HTMLInputElement[]} */ (all("input[form=review]"));

function showIncluded() {
  const verdicts = one("#review #verdicts");
  if (!verdicts) return;
  const address = new URL(location.href);
  address.searchParams.delete("drop");
  for (const box of boxes()) {
    box.disabled = !!one(`#request-${box.value} .obstacle`);
    box.checked &&= !box.disabled;
    if (!box.checked) address.searchParams.append("drop", box.value);
  }
  if (address.href !== location.href) history.replaceState(history.state, "", address);
  const included = boxes().filter((box) => box.checked);
  const approvable = included.filter((box) => !one(`#request-${box.value} .reject-only`));
  for (const figure of all("[data-included]")) figure.textContent = String(included.length);
  for (const figure of all("[data-approvable]")) figure.textContent = String(approvable.length);
  one("#approve", verdicts)?.toggleAttribute("hidden", !approvable.length);
  verdicts.hidden = !included.length;
}

document.addEventListener("change", ({ target }) => {
  const box = boxes().find((box) => box === target);
  if (!box) return;
  choose("chosen-requests", [box.value], box.checked);
  showIncluded();
});
onPage(showIncluded);
onUpdate(showIncluded);
